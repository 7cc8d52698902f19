"""How the time of 20 epochs changes with the rows, the threads and the options, and peak memory."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from harness import THREADS, Rows, Table, best_of, serve
from race import linear_phase
from workloads import Settings, Workload, clustered

TIMED = (
    clustered("narrow", 150_000, 24, side=32),
    clustered("wide", 12_000, 384, side=24),
)
WEIGHED = (
    clustered("memory-narrow", 4_000_000, 4, side=12),
    clustered("memory-middle", 1_000_000, 48, side=16),
    clustered("memory-wide", 80_000, 512, side=16),
)
HUGE = clustered("huge-map", 1_000_000, 16, side=300)
WORKLOADS = (*TIMED, *WEIGHED, HUGE)
MIB = 2**20


@dataclass(frozen=True)
class Case:
    rows: Rows
    side: int
    flags: tuple[str, ...] = ()
    lattice: str = "rect"
    normalize: str = "none"
    threads: int = THREADS

    def measure(self, settings: Settings) -> tuple[float, float]:
        """The seconds of the command, and the peak MiB of a new server that also took the rows."""
        flags = [f"--size={self.side}x{self.side}", f"--lattice={self.lattice}", "--device=cpu"]
        flags += [f"--normalize={self.normalize}", linear_phase(self.side), *self.flags]
        with serve(self.threads, settings.programs) as server:
            server.add_dataset("rows", self.rows)
            seconds, _ = best_of(settings.repeat, lambda: server.som("train", "rows", *flags))
            return seconds, server.peak_mib()


def with_gaps(rows: Rows, share: float) -> Rows:
    gappy = rows.copy()
    gappy[np.random.default_rng(0).random(rows.shape) < share] = np.nan
    return gappy


def variations(plain: Case, tenfold: Rows) -> Iterator[tuple[str, Case]]:
    mask = ",".join(f"{weight:.2f}" for weight in np.linspace(0.5, 2, plain.rows.shape[1]))
    yield "10x the rows", replace(plain, rows=tenfold)
    yield "1 thread", replace(plain, threads=1)
    yield "5% missing", replace(plain, rows=with_gaps(plain.rows, 0.05))
    yield "mask", replace(plain, flags=(f"--mask={mask}",))
    yield "cosine", replace(plain, flags=("--metric=cosine",))
    yield "var", replace(plain, normalize="var")
    yield "hexa", replace(plain, lattice="hexa")
    yield "toroid", replace(plain, flags=("--shape=toroid",))
    yield "hexa toroid", replace(plain, lattice="hexa", flags=("--shape=toroid",))
    for name in "bubble", "cutgauss", "ep":  # Batch training refuses those with negative weights.
        yield name, replace(plain, flags=(f"--neighborhood={name}",))


def time_column(workload: Workload, tenfold: Rows, settings: Settings) -> dict[str, str]:
    # Part of the larger table, so that both have the same clusters.
    plain = Case(tenfold[: len(tenfold) // 10], workload.side)
    base, _ = plain.measure(settings)
    column = {"shape": workload.shape(plain.rows), "plain: rect sheet, Gaussian": f"{base:.3f} s"}
    for name, case in variations(plain, tenfold):
        column[name] = f"{case.measure(settings)[0] / base:.2f}x"
    return column


def print_times(settings: Settings) -> None:
    columns = {
        workload.name: time_column(workload, tenfold, settings)
        for workload, tenfold in settings.chosen([replace(w, count=10 * w.count) for w in TIMED])
    }
    if columns:
        table = Table("Time against the plain case", *columns)
        for name in next(iter(columns.values())):
            table.row(name, *(column[name] for column in columns.values()))
        print()


def memory_cases(settings: Settings) -> Iterator[tuple[Workload, Case, float]]:
    """With the MiB that each is allowed."""
    for workload, rows in settings.chosen(WEIGHED):
        allowed = 1.5 * rows.nbytes / MIB + 100
        for normalize in "none", "var":
            yield workload, Case(rows, workload.side, normalize=normalize), allowed
    huge = replace(HUGE, side=max(10, round(HUGE.side * math.sqrt(settings.scale))))
    for workload, rows in settings.chosen([huge]):
        yield workload, Case(rows, workload.side), 1024


def print_memory(settings: Settings) -> None:
    table = None
    for workload, case, allowed in memory_cases(settings):
        table = table or Table(
            "Workload", "Shape", "Normalize", "som, s", "Data, MiB", "Peak, MiB", "Allowed, MiB"
        )
        seconds, peak = case.measure(replace(settings, repeat=1))
        sizes = (f"{size:,.0f}" for size in (case.rows.nbytes / MIB, peak, allowed))
        table.row(
            workload.name, workload.shape(case.rows), case.normalize, f"{seconds:.2f}", *sizes
        )


def run(settings: Settings) -> None:
    print_times(settings)
    print_memory(settings)
