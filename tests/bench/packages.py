"""Seconds for one batch epoch in other SOM packages, and how many times faster `som` is."""

from collections.abc import Callable
from functools import partial

import numpy as np
from harness import Rows, Table, best_of, serve
from minisom import MiniSom
from race import Track, first_radius, linear_phase
from somoclu import Somoclu
from workloads import EPOCHS, STANDARD, Settings
from xpysom import XPySom

WORKLOADS = STANDARD
ENOUGH_SECONDS = 1.0

# Sets a package up, which is not timed, and returns its function for one epoch on given rows.
Package = Callable[[Track], Callable[[Rows], object]]


def xpysom(track: Track) -> Callable[[Rows], object]:
    side, features = track.side, track.rows.shape[1]
    som = XPySom(side, side, features, first_radius(side), std_coeff=1, xp=np)
    som.get_weights()[:] = track.start.reshape(side, side, features)
    return partial(som.train, num_epochs=1)


def somoclu(track: Track) -> Callable[[Rows], object]:
    side = track.side
    som = Somoclu(side, side, initialcodebook=track.start.copy(), compactsupport=False, std_coeff=1)
    return partial(som.train, epochs=1, radius0=first_radius(side))


def minisom(track: Track) -> Callable[[Rows], object]:
    side, features = track.side, track.rows.shape[1]
    som = MiniSom(side, side, features, sigma=first_radius(side), learning_rate=1)
    som.get_weights()[:] = track.start.reshape(side, side, features)
    return partial(som.train_batch_offline, num_iteration=1)


PACKAGES: dict[str, Package] = {"XPySom": xpysom, "somoclu": somoclu, "MiniSom": minisom}


def epoch_seconds(package: Package, track: Track, settings: Settings) -> tuple[float, bool]:
    """The time for all rows, and whether it was scaled from part of them.

    Takes four times the rows until they cost enough to measure. Scaling follows the line through
    the last two sizes, so that a package's fixed costs are not multiplied.
    """

    def measure(count: int) -> float:
        part = track.rows[:count]
        epochs = (package(track) for _ in range(settings.repeat))
        return min(best_of(1, partial(epoch, part))[0] for epoch in epochs)

    total, count = len(track.rows), 64
    seconds = measure(count)
    while count < total:
        fewer, quicker = count, seconds
        count = min(total, 4 * count)
        seconds = measure(count)
        if count < total and seconds - quicker > max(ENOUGH_SECONDS * settings.scale, quicker):
            return seconds + (seconds - quicker) / (count - fewer) * (total - count), True
    return seconds, False


def run(settings: Settings) -> None:
    table = Table("Workload", "Shape", "som", *PACKAGES)
    for workload, rows in settings.chosen(WORKLOADS):
        with serve(programs=settings.programs) as server:
            track = Track(server, rows, workload.side, settings.repeat)
            ours = track.time_som([linear_phase(workload.side)]) / EPOCHS
        cells = [workload.name, workload.shape(rows), f"{ours:.4f}"]
        for package in PACKAGES.values():
            theirs, scaled = epoch_seconds(package, track, settings)
            cells.append(f"{theirs:.2f}{'†' if scaled else ''} ({theirs / ours:,.0f}x)")
        table.row(*cells)
    print(f"\n† Scaled from part of the rows. `som` is a whole command of {EPOCHS} epochs,")
    print(f"divided by {EPOCHS}. The packages run the first epoch; their maps are not compared.")
