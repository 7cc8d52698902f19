"""Projection through the server, against the same search in the client's own process.

"Streamed" is packed float32 through StreamProject. The last two columns are the whole of
`som project` on a CSV file, and the server's peak memory, on a server that has done nothing else.
"""

import subprocess
from functools import partial

import numpy as np
from harness import Rows, Server, Table, best_of, sample, serve
from workloads import Settings, clustered

WORKLOADS = (
    clustered("cyto", 1_000_000, 32, side=10),
    clustered("tabular", 1_000_000, 16, side=40),
    clustered("bigmap", 200_000, 64, side=100),
    clustered("embed", 30_000, 768, side=30),
)
DISTINCT_LINES = 10_000


def time_packed(server: Server, settings: Settings, units: Rows, rows: Rows) -> tuple[float, float]:
    files = [server.save("units", units), server.save("rows", rows)]
    command = [str(settings.programs / "stream_bench"), server.address, "map", *map(str, files)]
    runs = [subprocess.check_output(command).split() for _ in range(settings.repeat)]
    in_process, streamed = np.array(runs, float).min(axis=0)
    return float(in_process), float(streamed)


def csv_megabytes_a_second(server: Server, settings: Settings, rows: Rows) -> float:
    path = server.save("text", rows[:1]).with_suffix(".csv")
    np.savetxt(path, rows[:DISTINCT_LINES], "%.5g", ",")
    path.write_bytes(path.read_bytes() * max(1, len(rows) // DISTINCT_LINES))
    project = partial(server.som, "project", "map", path, "--output-format", "csv")
    return (
        path.stat().st_size / 1e6 / best_of(settings.repeat, lambda: project("-o", "/dev/null"))[0]
    )


def run(settings: Settings) -> None:
    table = Table("Rows", "In process", "Streamed", "Share", "CSV", "Peak")
    for workload, rows in settings.chosen(WORKLOADS):
        units = sample(rows, workload.side**2)
        with serve(programs=settings.programs) as server:
            size = f"{workload.side}x{workload.side}"
            server.som("map", "import", "map", server.save("units", units), "--size", size)
            text_rate = csv_megabytes_a_second(server, settings, rows)
            peak = server.peak_mib()
            in_process, streamed = time_packed(server, settings, units, rows)
        table.row(
            workload.shape(rows),
            *(f"{rows.nbytes / 1e6 / seconds:.0f} MB/s" for seconds in (in_process, streamed)),
            f"{in_process / streamed:.0%}",
            f"{text_rate:.0f} MB/s",
            f"{peak:.0f} MiB",
        )
