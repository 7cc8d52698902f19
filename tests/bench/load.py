"""Single rows of 16 features on a 20x20 map, over TCP on loopback; clients share the processors."""

import contextlib
import json
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
from harness import THREADS, Server, Table, clusters, noise
from workloads import Settings

FEATURES = 16
SLICES = 6


@dataclass(frozen=True)
class Target:
    server: Server
    address: str
    pid: int
    settings: Settings

    def load(self, kind: str, clients: int, seconds: float) -> dict[str, float]:
        seconds *= self.settings.scale
        command = [self.settings.programs / "load_client", self.address, kind, clients, seconds]
        output = subprocess.check_output([*map(str, command), "served", str(FEATURES)])
        figures: dict[str, float] = json.loads(output)
        if figures["errors"]:
            raise RuntimeError(f"{figures['errors']} of {figures['calls']} calls failed")
        return figures

    def resident_mib(self) -> float:
        (kib,) = re.findall(r"VmRSS:\s+(\d+) kB", Path(f"/proc/{self.pid}/status").read_text())
        return int(kib) / 1024


@contextlib.contextmanager
def serve_on_port(settings: Settings) -> Iterator[Target]:
    with tempfile.TemporaryDirectory(prefix="som-bench-") as name:
        folder = Path(name)
        command = [str(settings.programs / "somd"), "--listen=127.0.0.1:0", "--ready-fd=1"]
        command += [f"--data-dir={folder / 'data'}", f"--threads={THREADS}"]
        with (
            (folder / "log").open("w") as log,
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as process,
        ):
            try:
                assert process.stdout is not None and process.stdout.read() == b"ready"
                address = json.loads((folder / "log").read_text())["address"]
                server = Server(settings.programs / "som", address, folder, process.pid)
                server.add_dataset("served", clusters(5000, FEATURES))
                server.som("train", "served", "--size", "20x20")
                yield Target(server, address, process.pid, settings)
            finally:
                process.kill()


def beside_health(target: Target) -> None:
    table = Table("Clients", "Health calls/s", "Projections/s", "Share")
    for clients in (1, 8, 64):
        # In turns, so that a change in the machine's speed reaches both.
        rounds = [
            [target.load(kind, clients, 1)["rate"] for kind in ("health", "project")]
            for _ in range(3)
        ]
        health, project = map(median, zip(*rounds, strict=True))
        table.row(str(clients), f"{health:,.0f}", f"{project:,.0f}", f"{project / health:.0%}")


def beside_training(target: Target) -> None:
    table = Table("Server", "Projections/s", "Median, ms", "p99, ms", "Job's epochs/s")
    server = target.server
    server.add_dataset("noise", noise(100_000, 32))

    def measure(name: str, epochs: Callable[[], int]) -> None:
        before, began = epochs(), time.perf_counter()
        found = target.load("project", 1, 3)
        pace = (epochs() - before) / (time.perf_counter() - began)
        latencies = [f"{found[key]:.2f}" for key in ("p50_ms", "p99_ms")]
        table.row(name, f"{found['rate']:,.0f}", *latencies, f"{pace:.1f}")

    measure("Idle", lambda: 0)
    job = server.som("train", "noise", "--size=40x40", "--phase=1000000:10:1", "--detach").strip()

    def epochs_done() -> int:
        progress = json.loads(server.som("job", "show", job, "--json")).get("progress", {})
        return int(progress.get("epochs_done", 0))

    time.sleep(1)
    measure("Training on every core", epochs_done)
    server.som("job", "cancel", job)


def for_a_minute(target: Target) -> None:
    """85% single rows, 7% streams of 200, 7% descriptions, 1% an upload and its deletion."""
    samples = []
    with ThreadPoolExecutor() as pool:
        running = pool.submit(target.load, "mixed", 64, 60)
        while not running.done():
            samples.append(target.resident_mib())
            time.sleep(0.25 * target.settings.scale)
    found = running.result()
    memory = ", ".join(f"{part.max():.1f}" for part in np.array_split(samples, SLICES))
    table = Table("Clients", "Calls", "Errors", "p99, ms", "Peak MiB in each sixth of the time")
    table.row("64", f"{found['calls']:,}", str(found["errors"]), f"{found['p99_ms']:.1f}", memory)


@dataclass(frozen=True)
class Scenario:
    name: str
    run: Callable[[Target], None]


WORKLOADS = (
    Scenario("rate", beside_health),
    Scenario("latency", beside_training),
    Scenario("minute", for_a_minute),
)


def run(settings: Settings) -> None:
    for scenario in WORKLOADS:
        if not settings.only or scenario.name in settings.only:
            with serve_on_port(settings) as target:
                scenario.run(target)
            print()
