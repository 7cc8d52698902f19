"""Each job's memory estimate against its measured peak, and how long cancelling takes.

The peak is what the job adds to the anonymous memory of a fresh server, read every millisecond.
"Cancel" is the slowest whole `som job cancel` of a far longer run, at three moments.
"""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from harness import Rows, Server, Table, best_of, noise, serve
from workloads import Settings, Workload

MIB = 1 << 20
CANCEL_AFTER_SECONDS = (0.05, 0.3, 0.7)


def with_gaps(count: int) -> Rows:
    rows = noise(count, 64)
    rows[::7, ::5] = np.nan
    return rows


def uniform(name: str, count: int, features: int, side: int) -> Workload:
    return Workload(name, count, partial(noise, features=features), side)


# With the options of each, and the radii of its phase.
CASES = {
    uniform("long", 4_000_000, 4, side=20): ("", "4:1"),
    uniform("tall", 1_000_000, 32, side=10): ("", "4:1"),
    uniform("cosine", 500_000, 32, side=10): ("--metric cosine", "4:1"),
    uniform("wide", 2_000, 4_000, side=30): ("", "4:1"),
    Workload("gaps", 2_000, with_gaps, side=200): ("", "4:1"),
    uniform("sequential", 2_000_000, 16, side=10): ("--algorithm sequential", "4:1"),
    uniform("neural-gas", 500, 256, side=100): ("--algorithm neural-gas", "4:1"),
}
WORKLOADS = tuple(CASES)


def added_mib(server: Server, command: list[str]) -> float:
    process = Path("/proc") / str(json.loads(server.som("status", "--json"))["process_id"])

    def anonymous_mib() -> float:
        (kib,) = re.findall(r"RssAnon:\s+(\d+) kB", (process / "status").read_text())
        return int(kib) / 1024

    peak = before = anonymous_mib()
    with ThreadPoolExecutor() as pool:
        training = pool.submit(server.som, *command)
        while not training.done():
            peak = max(peak, anonymous_mib())
            time.sleep(0.001)
        training.result()
    return peak - before


def slowest_cancel(server: Server, command: list[str]) -> float:
    job = server.som(*command, "--detach").strip()
    times = []
    for seconds in CANCEL_AFTER_SECONDS:
        server.som("job", "resume", job)
        time.sleep(seconds)
        times.append(best_of(1, partial(server.som, "job", "cancel", job))[0])
    return max(times)


def run(settings: Settings) -> None:
    table = Table("Training", "Estimate", "Peak", "Cancel")
    for workload, rows in settings.chosen(WORKLOADS):
        flags, radii = CASES[workload]
        train = ["train", "rows", "--size", f"{workload.side}x{workload.side}", *flags.split()]
        with serve(programs=settings.programs) as server:
            server.add_dataset("rows", rows)
            peak = added_mib(server, [*train, "--phase", f"2:{radii}"])
            cost = json.loads(server.som("job", "show", 1, "--json"))["cost"]
            cancel = slowest_cancel(server, [*train, "--phase", f"10000:{radii}"])
        table.row(
            f"{workload.name}: {workload.shape(rows)}",
            f"{int(cost['memory_bytes']) / MIB:.0f} MiB",
            f"{peak:.0f} MiB",
            f"{cancel * 1e3:.0f} ms",
        )
