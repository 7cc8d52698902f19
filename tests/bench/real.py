"""Real data: 20 epochs beside tuned NumPy (standardised, linear start), then default options."""

import json
from collections.abc import Callable
from functools import partial

import debian_data
import numpy as np
from harness import Rows, Server, Table, best_of, sample, serve
from race import HEADINGS, Track, mean_speedup, require_equal_errors
from workloads import Settings, Workload


def real(name: str, count: int, load: Callable[[], Rows], side: int) -> Workload:
    def make_rows(wanted: int) -> Rows:
        rows = load()
        return rows if wanted == len(rows) else sample(rows, wanted)

    return Workload(name, count, make_rows, side)


WORKLOADS = (
    real("letters", 20_000, partial(debian_data.mlbench, "LetterRecognition"), side=27),
    real("satellite", 6_435, partial(debian_data.mlbench, "Satellite"), side=20),
    real("shuttle", 58_000, partial(debian_data.mlbench, "Shuttle"), side=35),
    real("chicago", 5_698, debian_data.chicago_trains, side=19),
    real("winds", 10_512, debian_data.winds, side=23),
    real("pixels", 546_560, partial(debian_data.photo_patches, side=1, stride=1), side=24),
    real("patches", 133_140, partial(debian_data.photo_patches, side=8, stride=2), side=43),
)


def standardised(rows: Rows) -> Rows:
    deviations = rows.std(axis=0, dtype="float64")
    deviations[deviations == 0] = 1
    result: Rows = ((rows - rows.mean(axis=0, dtype="float64")) / deviations).astype("float32")
    return result


def principal_plane(centred: Rows, side: int) -> Rows:
    """A grid along the two main axes.

    From sampled rows, a last bit can decide how the map unfolds on data such as the shuttle's,
    and two right programs end 1% apart in error.
    """
    variances, axes = np.linalg.eigh(np.cov(centred, rowvar=False))
    spans = (axes[:, -2:] * np.sqrt(variances[-2:])).T
    steps = np.linspace(-1, 1, side)
    places = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    return np.asarray(places @ spans, np.float32)


def default_cells(server: Server, rows: Rows, repeat: int) -> list[str]:
    server.add_dataset("raw", rows)
    seconds, output = best_of(repeat, lambda: server.som("train", "raw", "--device=cpu", "--json"))
    options = json.loads(output)["options"]
    epochs = sum(phase["epochs"] for phase in options["phases"]["phases"])
    return [f"{options['size']['rows']}x{options['size']['cols']}", str(epochs), f"{seconds:.3f}"]


def run(settings: Settings) -> None:
    table = Table("Data", "Shape", "NumPy, s", *HEADINGS, "Default map", "Epochs", "som, s")
    races = {}
    for workload, rows in settings.chosen(WORKLOADS):
        with serve(programs=settings.programs) as server:
            defaults = default_cells(server, rows, settings.repeat)
            centred = standardised(rows)
            start = principal_plane(centred, workload.side)
            track = Track(server, centred, workload.side, settings.repeat, start)
            race = races[workload.name] = track.race_numpy()
        table.row(workload.name, workload.shape(rows), *race.cells(), *defaults)
    table.row("Geometric mean", "", "", "", mean_speedup(races.values()), "", "", "", "")
    require_equal_errors(races, "NumPy")
