"""The fastest batch SOM that we can write with NumPy, as the baseline.

It computes every distance with sgemm, in blocks whose scores stay in the cache, and smooths
per-unit sums rather than rows. Each thread takes whole shards of rows and its own one-thread BLAS,
so that the steps after the product run in parallel too.
"""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from harness import THREADS, Rows
from numpy.typing import NDArray
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

Sums = NDArray[np.float64]

SHARD_ROWS = 64_000  # Few enough to add up in float32.
SCORES_IN_CACHE = 2**18


def shard_sums(planes: Rows, shard: Rows) -> Sums:
    """Adds up the rows that each unit wins. The last column, all ones, becomes their count."""
    width, units = planes.shape
    # BLAS repacks the codebook for each product, which on wide rows outweighs the cache.
    step = max(SCORES_IN_CACHE // units, 1024 if width > 256 else 128)
    scores = np.empty((step, units), np.float32)
    winners = np.empty(len(shard), np.int64)
    for first in range(0, len(shard), step):
        block = shard[first : first + step]
        used = scores[: len(block)]
        np.matmul(block, planes, out=used)
        used.argmax(axis=1, out=winners[first : first + step])
    ones, row_starts = np.ones(len(shard), np.float32), np.arange(len(shard) + 1, dtype=np.int32)
    one_hot = csr_array((ones, winners.astype(np.int32), row_starts), (len(shard), units))
    return np.asarray(one_hot.T @ shard, np.float64)


def unit_sums(pool: ThreadPoolExecutor, shards: Sequence[Rows], codebook: Rows) -> Sums:
    # The nearest unit w has the greatest x.w - |w|^2 / 2, and the ones supply the second term.
    offsets = np.einsum("ij,ij->i", codebook, codebook) / -2
    planes = np.column_stack([codebook, offsets]).T.copy()
    first, *others = pool.map(partial(shard_sums, planes), shards)
    for other in others:
        first += other
    return first


def smooth(sums: Sums, radius: float) -> Sums:
    """Applies a Gaussian along one axis of the square grid and then along the other."""
    side = math.isqrt(len(sums))
    steps = np.arange(side) / radius
    exponents = np.square(steps[:, None] - steps) / 2
    gaussian = np.where(exponents < 70, np.exp(-exponents), 0)  # Denormal numbers are slow.
    down = gaussian @ sums.reshape(side, -1)
    across: Sums = gaussian @ down.reshape(side, side, -1)
    return across.reshape(sums.shape)


def train(rows: Rows, start: Rows, radii: Sequence[float]) -> Rows:
    """One epoch for each radius, then one more search, as `som` makes to find the quality."""
    with_ones = np.hstack([rows, np.ones((len(rows), 1), np.float32)])
    shards = np.array_split(with_ones, THREADS * math.ceil(len(rows) / SHARD_ROWS / THREADS))
    codebook = start.copy()
    with threadpool_limits(limits=1), ThreadPoolExecutor(THREADS) as pool:
        for radius in radii:
            totals = smooth(unit_sums(pool, shards, codebook), radius)
            weights = totals[:, -1:]
            np.divide(totals[:, :-1], weights, out=codebook, where=weights > 0)
        unit_sums(pool, shards, codebook)
    return codebook
