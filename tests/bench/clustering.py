"""The whole of `som cluster` with no k given, which also profiles and stores the new revision.

Memory is the peak of a server that has only imported the map and clustered it three ways.
"""

from functools import partial

from harness import Table, best_of, noise, serve
from workloads import Settings, Workload, clustered, fashion_images

METHODS = ("ward", "connected", "kmeans")
WORKLOADS = (
    clustered("units-8", 100_000, 8, side=100),
    clustered("units-64", 100_000, 64, side=100),
    Workload("units-noise", 100_000, partial(noise, features=50), side=100),
    Workload("units-fashion", 30_000, fashion_images, side=100),
    clustered("units-large", 500_000, 16, side=300),
)


def run(settings: Settings) -> None:
    table = Table("Workload", "Rows and map", "Units with hits", *METHODS, "Memory")
    for workload, rows in settings.chosen(WORKLOADS):
        with (
            serve(programs=settings.programs) as trainer,
            serve(programs=settings.programs) as server,
        ):
            trainer.add_dataset("rows", rows)
            size = f"{workload.side}x{workload.side}"
            trainer.som("train", "rows", "--size", size, "--training", "short")
            file = trainer.save("map", rows[:0]).with_suffix(".som")
            trainer.som("map", "export", "rows", "-o", file)
            server.som("map", "import", "map", file)
            hit = sum(not line.endswith(",0") for line in server.som("hits", "map").split()[1:])
            times = [
                best_of(
                    settings.repeat, partial(server.som, "cluster", "map@1", "--method", method)
                )[0]
                for method in METHODS
            ]
            cells = [f"{seconds:.2f} s" for seconds in times]
            table.row(
                workload.name,
                workload.shape(rows),
                f"{hit:,}",
                *cells,
                f"{server.peak_mib():.0f} MiB",
            )
