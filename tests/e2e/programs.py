"""Drives the real `som` and `somd`, which are in SOM_BIN."""

import contextlib
import io
import json
import os
import pty
import re
import subprocess
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("SOM_BIN", ROOT / "build/bin")).resolve()
IRIS = ROOT / "docs/examples/iris.csv"
PATIENCE = 60
# Training that lasts far longer than any test.
ENDLESS = ("--size", "40x40", "--phase", "1000000:10:1")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)


def somd(*flags, **env):
    """Runs a `somd` that is expected to exit by itself."""
    command = [BIN / "somd", *map(str, flags)]
    return subprocess.run(
        command, env=os.environ | env, capture_output=True, text=True, timeout=PATIENCE
    )


def without_export_notes(stderr):
    """`map export` says what its file cannot hold, which has a test of its own."""
    return re.sub(r"(?m)^som: note: lost in the file, .*\n", "", stderr)


class Som:
    """The `som` command, run in `folder` with these environment variables."""

    def __init__(self, folder, **env):
        self.folder = folder
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("SOM_", "NO_COLOR"))}
        self.env = {**inherited, "SOM_HOME": str(folder / "home"), "TERM": "xterm", **env}

    def start(self, *args, **options):
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [BIN / "som", *map(str, args)]
        return subprocess.Popen(
            command, cwd=self.folder, env=self.env, text=True, **{**streams, **options}
        )

    def attempt(self, *args, stdin="", **options):
        process = self.start(*args, **options)
        out, err = process.communicate(stdin, timeout=PATIENCE)
        return subprocess.CompletedProcess(args, process.returncode, out, err)

    def __call__(self, *args, stdin=""):
        done = self.attempt(*args, stdin=stdin)
        assert (done.returncode, without_export_notes(done.stderr)) == (0, "")
        return done.stdout

    def error(self, *args, **options):
        done = self.attempt(*args, **options)
        assert done.returncode > 0
        assert not done.stdout
        return done.stderr

    def json(self, *args):
        return json.loads(self(*args, "--json"))

    def csv(self, *args):
        return np.genfromtxt(io.StringIO(self(*args)), delimiter=",", names=True, ndmin=1)

    def on_terminal(self, *args):
        ours, theirs = pty.openpty()
        process = self.start(*args, stdout=theirs, stderr=theirs)
        os.close(theirs)
        screen = b""
        with os.fdopen(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
            while data := terminal.read(65536):
                screen += data
        assert process.wait(PATIENCE) == 0
        return screen.decode()

    def write(self, name, content):
        if isinstance(content, np.ndarray):
            np.save(self.folder / name, content)
        else:
            (self.folder / name).write_text(content)
        return name

    def codebook(self, name, *flags):
        self("map", "export", name, "-o", "exported.npy", *flags)
        return np.load(self.folder / "exported.npy").astype(np.float64)

    def names(self, kind):
        return [item["name"] for item in self.json(kind, "ls")[kind + "s"]]

    def state(self, job):
        return self.json("job", "show", job)["state"].removeprefix("JOB_STATE_").lower()

    def detach(self, *args):
        return int(self("train", *args, "--detach"))

    def wait_for_running_job(self):
        wait_until(lambda: "running" in self("job", "ls"))


class Server:
    """A `somd` on a Unix socket in `folder`."""

    def __init__(self, folder):
        self.data = folder / "data"
        self.address = f"unix:{folder}/socket"
        self.start()

    def start(self, *flags, **options):
        command = [BIN / "somd", "--listen", self.address, "--data-dir", self.data, *flags]
        self.process = subprocess.Popen(
            [*command, "--ready-fd", "1"], stdout=subprocess.PIPE, text=True, **options
        )
        with self.process.stdout as answer:
            assert answer.read() == "ready"

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self, *flags, **options):
        self.kill()
        self.start(*flags, **options)

    def on_port(self, *flags, host="127.0.0.1", **options):
        """Restarts on a free port, with its log kept. Returns the first line of that."""
        self.address = f"{host}:0"
        self.log_path = self.data.with_name("log")
        with self.log_path.open("w") as log:
            self.restart(*map(str, flags), stderr=log, **options)
        [listening] = self.log(message="listening")
        self.address = listening["address"]
        return listening

    def log(self, **wanted):
        """The whole lines so far that have these fields."""
        lines = map(json.loads, self.log_path.read_text().split("\n")[:-1])
        return [line for line in lines if wanted.items() <= line.items()]

    def blobs(self):
        return sorted((self.data / "blobs").iterdir())
