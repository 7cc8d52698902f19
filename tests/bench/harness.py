"""What every benchmark needs: a real server, a stopwatch, made-up rows and a Markdown table."""

import contextlib
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float32]
Result = TypeVar("Result")

BUILD = Path(__file__).resolve().parents[2] / "build"
PROGRAMS = BUILD / "bin"
THREADS = 2


class Server:
    """A running `somd`, driven through `som`. Get one from `serve`."""

    def __init__(self, som: Path, address: str, folder: Path, pid: int) -> None:
        self.address = address
        self._som = [str(som), "--server", address]
        self._folder = folder
        self._proc = Path("/proc") / str(pid)

    def som(self, *args: object) -> str:
        """Runs one command and returns its output. Its errors go to our standard error."""
        return subprocess.check_output([*self._som, *map(str, args)], text=True)

    def save(self, name: str, rows: Rows) -> Path:
        """Writes a file for options such as `--init-from`. It lasts as long as the server."""
        path = self._folder / f"{name}.npy"
        np.save(path, rows)
        return path

    def add_dataset(self, name: str, rows: Rows) -> None:
        path = self.save("upload", rows)
        self.som("dataset", "add", name, path)
        path.unlink()

    def codebook(self, map_name: str, *flags: str) -> Rows:
        path = self._folder / "exported.npy"
        self.som("map", "export", map_name, "-o", path, *flags)
        codebook: Rows = np.load(path)
        path.unlink()
        return codebook

    def peak_mib(self) -> float:
        """The most resident memory that the server has had, mapped files included."""
        (kib,) = re.findall(r"VmHWM:\s+(\d+) kB", (self._proc / "status").read_text())
        return int(kib) / 1024


@contextlib.contextmanager
def serve(threads: int = THREADS, programs: Path = PROGRAMS) -> Iterator[Server]:
    """An empty server on a Unix socket in a temporary folder."""
    with tempfile.TemporaryDirectory(prefix="som-bench-") as name:
        folder = Path(name)
        address = f"unix:{folder / 'socket'}"
        command = [str(programs / "somd"), "--listen", address, "--threads", str(threads)]
        command += ["--data-dir", str(folder / "data")]
        log_path = folder / "log"
        read_end, write_end = os.pipe()
        with log_path.open("w") as log:
            process = subprocess.Popen(
                [*command, "--ready-fd", str(write_end)], pass_fds=[write_end], stderr=log
            )
        os.close(write_end)
        try:
            with os.fdopen(read_end, "rb") as ready:
                if not ready.read(1):
                    raise RuntimeError(f"somd did not start: {log_path.read_text()}")
            yield Server(programs / "som", address, folder, process.pid)
        finally:
            process.kill()
            process.wait()


def best_of(repeat: int, work: Callable[[], Result]) -> tuple[float, Result]:
    """The seconds of the fastest of `repeat` calls, and what that call returned."""

    def once() -> tuple[float, Result]:
        began = time.perf_counter()
        result = work()
        return time.perf_counter() - began, result

    return min((once() for _ in range(repeat)), key=lambda run: run[0])


def clusters(count: int, features: int, seed: int = 0) -> Rows:
    """30 overlapping Gaussians of unequal size, each turned its own way.

    The variance along a cluster's k-th axis is 1/k, a slow decay like that of measured data.
    """
    random = np.random.default_rng(seed)
    deviations = 1 / np.sqrt(np.arange(1, features + 1))

    def draw(size: int) -> NDArray[np.float64]:
        axes, _ = np.linalg.qr(random.normal(size=(features, features)))
        points: NDArray[np.float64] = random.normal(0, deviations, (size, features)) @ axes
        return points

    centres = 3 * draw(30)
    sizes = random.multinomial(count, random.dirichlet([5] * len(centres)))
    groups = [
        (centre + random.uniform(0.5, 1.5) * draw(size)).astype(np.float32)
        for centre, size in zip(centres, sizes, strict=True)
    ]
    rows: Rows = np.concatenate(groups)[random.permutation(count)]
    return rows


def noise(count: int, features: int, seed: int = 0) -> Rows:
    """Uniform in the unit cube, so that there is no structure to exploit."""
    return np.random.default_rng(seed).uniform(size=(count, features)).astype(np.float32)


def sample(rows: Rows, count: int, seed: int = 0) -> Rows:
    """Random rows, all different if there are enough."""
    return np.random.default_rng(seed).choice(rows, count, replace=count > len(rows))


def quantization_error(rows: Rows, codebook: Rows) -> float:
    """The mean distance to the nearest unit, in float64, over at most 10,000 evenly spread rows."""
    units = codebook.astype(np.float64)
    half_norms = np.square(units).sum(axis=1) / 2
    picked = rows[:: -(-len(rows) // 10_000)].astype(np.float64)
    blocks = np.array_split(picked, 20)
    nearest = np.concatenate([(block @ units.T - half_norms).argmax(axis=1) for block in blocks])
    return float(np.linalg.norm(picked - units[nearest], axis=1).mean())


def processor() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return str(names[0]) if names else os.uname().machine


class Table:
    """Prints Markdown a row at a time. The first column is text and the others are figures."""

    def __init__(self, *headings: str) -> None:
        self.row(*headings)
        print("|---|" + "--:|" * (len(headings) - 1))

    def row(self, *cells: str) -> None:
        print("| " + " | ".join(cells) + " |", flush=True)
