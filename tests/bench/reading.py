"""`som dataset add` of a CSV file, until it is on disk, beside `pyarrow.csv.read_csv` alone."""

import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from harness import THREADS, Table, best_of, noise, serve
from workloads import Settings


@dataclass(frozen=True)
class Workload:
    name: str
    rows: int
    numbers: int
    has_text: bool = False


WORKLOADS = (
    Workload("csv-numbers", 500_000, 32),
    Workload("csv-wide", 10_000, 1000),
    Workload("csv-ids", 1_000_000, 8, has_text=True),
)


def write(workload: Workload, count: int, path: Path) -> None:
    values = np.round(100 * noise(count, workload.numbers).astype(np.float64), 4)
    columns = {f"x{j}": pa.array(values[:, j]) for j in range(workload.numbers)}
    if workload.has_text:
        order = np.random.default_rng(0).permutation(count)
        columns = {"id": pa.array([f"row-{i:08}" for i in order]), **columns}
        columns["kind"] = pa.array([f"kind {i % 7}" for i in order])
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.table(columns), path, options)


def store(settings: Settings, path: Path, *, keep: bool) -> float:
    """Unless the datasets are kept, each run can reuse the memory of the last, as pyarrow does."""
    with serve(programs=settings.programs) as server:
        seconds = []
        for name in (f"d{i}" for i in range(settings.repeat)):
            seconds.append(best_of(1, partial(server.som, "dataset", "add", name, path))[0])
            if not keep:
                server.som("dataset", "rm", name)
        return min(seconds)


def read(settings: Settings, path: Path) -> float:
    return best_of(settings.repeat, lambda: pyarrow.csv.read_csv(path).num_rows)[0]


def run(settings: Settings) -> None:
    pa.set_cpu_count(THREADS)
    peer = f"pyarrow {pa.__version__}, s"
    table = Table("File", "Rows", "MB", peer, "som, s", "Ratio", "som after rm, s", "Ratio")
    for workload in WORKLOADS:
        if settings.only and workload.name not in settings.only:
            continue
        with tempfile.TemporaryDirectory(prefix="som-bench-") as folder:
            path = Path(folder) / "rows.csv"
            count = settings.scaled(workload.rows)
            write(workload, count, path)
            kept, theirs = store(settings, path, keep=True), read(settings, path)
            removed = store(settings, path, keep=False)
            size = f"{path.stat().st_size / 1e6:.0f}"
        figures = (theirs, kept, kept / theirs, removed, removed / theirs)
        table.row(workload.name, f"{count:,}", size, *(f"{figure:.2f}" for figure in figures))
