#!/usr/bin/env python3
"""Time an epoch on the GPU beside plain float32 PyTorch and fastersom.

All start from the same rows and units. An epoch is the mean of epochs 2 to 20 of one training,
since the first also moves the rows to the device. Needs torch and fastersom.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from fastersom import SOM

EPOCHS = 20


@dataclass(frozen=True)
class Workload:
    rows: int
    features: int
    side: int
    clusters: int = 30  # 0: uniform noise.
    memory_mib: int | None = None


WORKLOADS = {
    "small-map": Workload(10_000_000, 32, 10),
    "medium": Workload(10_000_000, 50, 32),
    "wide": Workload(1_000_000, 768, 50),
    "big-map": Workload(2_000_000, 64, 200),
    "streamed": Workload(10_000_000, 50, 32, memory_mib=512),
    "noise": Workload(10_000_000, 50, 32, clusters=0),
    "one-cloud": Workload(1_000_000, 768, 50, clusters=1),
}
HEADLINE = ("small-map", "medium", "wide", "big-map")


@dataclass(frozen=True)
class Timing:
    epoch: float
    error: float
    first_epoch: float
    whole: float


def make_rows(workload: Workload) -> torch.Tensor:
    """Gaussian clusters of unlike size, each turned its own way, with variances of 1/axis."""
    torch.manual_seed(0)
    shape = (workload.rows, workload.features)
    if workload.clusters == 0:
        return torch.rand(shape)
    deviations = torch.arange(1, workload.features + 1).rsqrt()

    def oblique(count: int) -> torch.Tensor:
        turn = torch.linalg.qr(torch.randn(workload.features, workload.features)).Q
        return torch.mm(torch.randn(count, workload.features) * deviations, turn)

    shares = torch.distributions.Dirichlet(torch.full((workload.clusters,), 5.0)).sample()
    labels = torch.multinomial(shares, workload.rows, replacement=True)
    rows = (3 * oblique(workload.clusters))[labels]
    for label in range(workload.clusters):
        members = (labels == label).nonzero()[:, 0]
        rows[members] += oblique(len(members)) * (0.5 + torch.rand(1))
    return rows


def seconds(work: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    began = time.perf_counter()
    work()
    torch.cuda.synchronize()
    return time.perf_counter() - began


def epoch_seconds(train: Callable[[int], object]) -> float:
    """What the epochs after the first add to a training, each."""
    train(2)
    one = min(seconds(lambda: train(1)) for _ in range(2))
    return (min(seconds(lambda: train(EPOCHS)) for _ in range(2)) - one) / (EPOCHS - 1)


def torch_winners(rows: torch.Tensor, units: torch.Tensor) -> torch.Tensor:
    norms = units.square().sum(1)
    blocks = torch.split(rows, (1 << 28) // len(units))
    return torch.cat([torch.addmm(norms, block, units.T, alpha=-2).argmin(1) for block in blocks])


def torch_som(rows: torch.Tensor, units: torch.Tensor, side: int, epochs: int) -> torch.Tensor:
    steps = torch.arange(side)
    for radius in torch.linspace(side / 4, 1, EPOCHS).tolist()[:epochs]:
        winners = torch_winners(rows, units)
        sums = torch.zeros_like(units).index_add_(0, winners, rows)
        totals = torch.cat([sums, winners.bincount(minlength=len(units))[:, None]], 1)
        pull = torch.exp((steps[:, None] - steps).square() / (-2 * radius * radius))
        totals = (pull @ (pull @ totals.view(side, -1)).view(side, side, -1)).flatten(0, 1)
        units = torch.where(totals[:, -1:] > 1e-30, totals[:, :-1] / totals[:, -1:], units)
    return units


def time_ours(program: Path, folder: Path, workload: Workload) -> Timing:
    """The median of the runs after the first, which also starts the driver."""
    cap = {"SOM_GPU_MEMORY_MIB": str(workload.memory_mib)} if workload.memory_mib else {}
    command = [program, folder / "rows", folder / "start", workload.features, workload.side, "cuda"]
    output = subprocess.check_output(list(map(str, command)), env=os.environ | cap, text=True)
    runs = [json.loads(line) for line in output.splitlines()]
    if len({run["error"] for run in runs}) != 1:
        raise RuntimeError("two runs gave different maps")
    ends = [run["ends"] for run in runs[1:]]
    return Timing(
        epoch=statistics.median((end[EPOCHS - 1] - end[0]) / (EPOCHS - 1) for end in ends),
        error=runs[0]["error"],
        first_epoch=statistics.median(end[0] for end in ends),
        whole=statistics.median(end[-1] for end in ends),
    )


def race(program: Path, name: str) -> float:
    """Prints one line, and returns how many times faster than PyTorch's an epoch is."""
    workload = WORKLOADS[name]
    side = workload.side
    rows = make_rows(workload)
    start = rows[torch.randperm(len(rows))[: side * side]]
    with tempfile.TemporaryDirectory() as folder:
        rows.cpu().numpy().tofile(Path(folder, "rows"))
        start.cpu().numpy().tofile(Path(folder, "start"))
        ours = time_ours(program, Path(folder), workload)

    units = torch_som(rows, start, side, EPOCHS)
    error = (rows - units[torch_winners(rows, units)]).norm(dim=1).double().mean().item()
    if abs(ours.error / error - 1) > 0.005:
        raise RuntimeError(f"{name}: quantization error {ours.error}, but PyTorch's is {error}")
    plain = epoch_seconds(lambda epochs: torch_som(rows, start, side, epochs))
    faster = epoch_seconds(
        lambda epochs: SOM(side, side, epochs, side / 4, 1, init=start, device="cuda").fit(rows)
    )
    print(
        f"{name:10} {ours.epoch * 1e3:8.2f} {plain * 1e3:8.1f} {plain / ours.epoch:5.1f}x"
        f" {faster * 1e3:9.1f} {faster / ours.epoch:5.1f}x {len(rows) / ours.epoch:9.2e}"
        f" {ours.first_epoch * 1e3:11.0f} {ours.whole * 1e3:8.0f}",
        flush=True,
    )
    return plain / ours.epoch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"default: {' '.join(WORKLOADS)}")
    parser.add_argument("--program", type=Path, default=Path("build/bin/gpu_bench"))
    options = parser.parse_args()
    if not torch.cuda.is_available():
        print("skipped, no GPU", file=sys.stderr)
        return
    torch.set_default_device("cuda")
    print(f"{torch.cuda.get_device_name()}, {os.cpu_count()} cores; milliseconds")
    print("workload       somd  PyTorch        fastersom           rows/s first epoch    whole")
    program = options.program.resolve()
    ratios = {name: race(program, name) for name in options.workloads or WORKLOADS}
    if all(name in ratios for name in HEADLINE):
        mean = statistics.geometric_mean(ratios[name] for name in HEADLINE)
        print(f"geometric mean over PyTorch, first four: {mean:.1f}x")


if __name__ == "__main__":
    main()
