"""The seconds of `som plot` and `som report`, from the command's start until the file is saved."""

import tempfile
from functools import partial
from pathlib import Path

from harness import Table, best_of, serve
from workloads import Settings, clustered

WORKLOADS = (
    clustered("picture-small", 2_000, 8, side=15),
    clustered("picture-100", 30_000, 16, side=100),
    clustered("picture-100-wide", 10_000, 200, side=100),
    clustered("picture-300", 90_000, 16, side=300),
)
COMMANDS = {
    "Overview, PNG": ("plot", "overview.png"),
    "Overview, PDF": ("plot", "overview.pdf"),
    "Overview, SVG": ("plot", "overview.svg"),
    "Mesh, PNG": ("plot", "mesh.png", "--show=mesh"),
    "Report": ("report", "report.html"),
}


def run(settings: Settings) -> None:
    table = Table("Workload", "Shape", *COMMANDS)
    for workload, rows in settings.chosen(WORKLOADS):
        with serve(programs=settings.programs) as server, tempfile.TemporaryDirectory() as folder:
            server.add_dataset("rows", rows)
            server.som("train", "rows", f"--size={workload.side}x{workload.side}", "--training=1,2")
            cells = []
            for command, name, *flags in COMMANDS.values():
                path = Path(folder, name)
                draw = partial(server.som, command, "rows", "-o", path, *flags)
                seconds, _ = best_of(settings.repeat, draw)
                cells.append(f"{seconds:.2f} s, {path.stat().st_size / 1e6:.1f} MB")
            table.row(workload.name, workload.shape(rows), *cells)
