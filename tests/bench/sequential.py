"""Row-by-row training against pyFlowSOM: one pass over 100,000 x 32 on a 20x20 map.

"Command" is the whole of `som train` on a stored dataset, which also starts a process, measures the
quality and syncs the map to disk. "Pass" is what each further pass adds to that. pyFlowSOM has only
the bubble neighbourhood and no missing values, so those other lines race against its plain run.
"""

import math
from functools import partial

import numpy as np
import pyFlowSOM
from harness import Rows, Server, Table, best_of, quantization_error, sample, serve
from workloads import Settings, clustered

SIDE = 20
WORKLOADS = (clustered("pass", 100_000, 32, SIDE),)
MORE_PASSES = 4
# Both get these radii and rates. Its rate falls in a straight line, and ours by a constant factor.
RADIUS, RATES = 11, (0.05, 0.01)
BUBBLE = "--algorithm sequential --neighborhood bubble --grid-distance chebyshev"

# A name, the dataset, our options, the first radius, and pyFlowSOM's number for the metric.
RACES = [
    ("bubble", "rows", BUBBLE, RADIUS, 2),
    ("gaussian", "rows", "--algorithm sequential", RADIUS, 2),
    ("bubble, 10% missing", "holes", BUBBLE, RADIUS, 2),
    ("bubble, manhattan", "rows", f"{BUBBLE} --metric manhattan", RADIUS, 1),
    ("bubble, chebyshev", "rows", f"{BUBBLE} --metric chebyshev", RADIUS, 3),
    ("bubble, cosine", "rows", f"{BUBBLE} --metric cosine", RADIUS, 4),
    ("neural gas", "rows", "--algorithm neural-gas", SIDE * SIDE // 2, 2),
]


def run_peer(rows: Rows, start: Rows, metric: int) -> tuple[float, Rows]:
    columns = np.asfortranarray(rows, np.float64)  # Its own layout, so that it copies nothing.
    schedule = {"rlen": 1, "alpha_range": RATES, "radius_range": (RADIUS, 0)}
    train = partial(pyFlowSOM.som, columns, SIDE, SIDE, distf=metric, **schedule)
    return best_of(2, lambda: train(nodes=np.asfortranarray(start, np.float64)))


def time_ours(server: Server, command: list[str], radius: int, passes: int, rows: int) -> float:
    fall = math.log(RATES[0] / RATES[1]) / (passes * rows)
    phase = f"{passes}:{radius}:0:{RATES[0]}:exponential:{fall}"
    return best_of(5, partial(server.som, "train", *command, "--phase", phase))[0]


def against(peer: float, ours: float) -> tuple[str, str]:
    if ours <= 0:  # A difference that is lost in the noise, on a trial's few rows.
        return "", ""
    return f"{ours * 1e3:.0f} ms", f"{peer / ours:.1f}x"


def race(server: Server, rows: Rows) -> None:
    start = sample(rows, SIDE * SIDE)
    gaps = np.random.default_rng(1).random(rows.shape) < 0.1
    peers = {metric: run_peer(rows, start, metric) for metric in {each[-1] for each in RACES}}
    server.add_dataset("rows", rows)
    server.add_dataset("holes", np.where(gaps, np.float32("nan"), rows))
    shared = ["--map", "raced", "--size", f"{SIDE}x{SIDE}", "--lattice", "rect"]
    shared += ["--normalize", "none", "--order", "random"]
    shared += ["--init-from", str(server.save("start", start))]
    table = Table("", "pyFlowSOM", "Pass", "Faster", "Command", "Faster", "QE", "Its QE")
    for name, dataset, flags, radius, metric in RACES:
        command = [dataset, *shared, *flags.split()]
        longer = time_ours(server, command, radius, 1 + MORE_PASSES, len(rows))
        whole = time_ours(server, command, radius, 1, len(rows))
        each = (longer - whole) / MORE_PASSES
        peer, theirs = peers[metric]
        errors = [
            "" if "--metric" in flags else f"{quantization_error(rows, codebook):.3f}"
            for codebook in (server.codebook("raced"), theirs)
        ]
        table.row(
            name, f"{peer * 1e3:.0f} ms", *against(peer, each), *against(peer, whole), *errors
        )


def run(settings: Settings) -> None:
    for _, rows in settings.chosen(WORKLOADS):
        with serve(programs=settings.programs) as server:
            race(server, rows)
