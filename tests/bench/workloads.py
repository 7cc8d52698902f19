"""The rows and maps that the benchmark trains, and the options that choose among them."""

import gzip
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from harness import Rows, clusters, noise

EPOCHS = 20
FASHION_IMAGES = Path("/usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz")


@dataclass(frozen=True)
class Workload:
    name: str
    count: int
    make_rows: Callable[[int], Rows]  # Takes the number of rows.
    side: int  # Of the square map.

    def shape(self, rows: Rows) -> str:
        return f"{len(rows):,} x {rows.shape[1]} on {self.side}x{self.side}"


@dataclass(frozen=True)
class Settings:
    programs: Path
    repeat: int
    scale: float
    only: Sequence[str]

    def scaled(self, count: int) -> int:
        """A workload's rows at this scale, but enough to train on."""
        return min(count, max(1000, round(count * self.scale)))

    def chosen(self, workloads: Sequence[Workload]) -> Iterator[tuple[Workload, Rows]]:
        for workload in workloads:
            if not self.only or workload.name in self.only:
                yield workload, workload.make_rows(self.scaled(workload.count))


def clustered(name: str, count: int, features: int, side: int) -> Workload:
    return Workload(name, count, partial(clusters, features=features), side)


def fashion_images(count: int) -> Rows:
    header_bytes, pixels = 16, 28 * 28
    content = gzip.decompress(FASHION_IMAGES.read_bytes())
    greys = np.frombuffer(content, np.uint8, count * pixels, header_bytes)
    images: Rows = np.divide(greys, 255, dtype=np.float32)
    return images.reshape(count, pixels)


NARROW = (
    clustered("cyto", 1_000_000, 32, side=10),
    clustered("tabular", 200_000, 16, side=40),
    clustered("bigmap", 100_000, 64, side=100),
    clustered("rgb", 1_000_000, 3, side=32),
)
WIDE = (
    clustered("embed", 30_000, 768, side=30),
    Workload("fashion", 60_000, fashion_images, side=30),
)
STANDARD = (*NARROW, *WIDE, Workload("uniform", 200_000, partial(noise, features=50), side=32))
