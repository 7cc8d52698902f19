"""20 batch epochs beside tuned NumPy and fastersom, at equal quantization error."""

import fastersom
import numpy as np
import torch
from harness import THREADS, Rows, Table, serve
from race import HEADINGS, Race, Track, first_radius, mean_speedup, require_equal_errors
from workloads import EPOCHS, NARROW, STANDARD, WIDE, Settings

WORKLOADS = STANDARD
GROUPS = {"narrow": NARROW, "wide": WIDE, "narrow and wide": NARROW + WIDE}


def race_fastersom(track: Track) -> Race:
    """Its radius can only fall exponentially, so `som` follows it with a phase for each epoch."""
    radii = np.geomspace(first_radius(track.side), 1, EPOCHS).tolist()
    som = fastersom.SOM(
        n_rows=track.side,
        n_cols=track.side,
        n_epochs=EPOCHS,
        sigma_initial=radii[0],
        sigma_final=radii[1] / radii[0],  # It stops one step short of this.
        init=track.start,
        device="cpu",
        batch_size=max(512, 2**20 // track.side**2),  # Up to twice as fast as its default.
    )

    def train() -> Rows:
        return np.asarray(som.fit(track.rows).weights_, np.float32)

    return track.race([f"--phase=1:{radius}:{radius}" for radius in radii], train)


def run(settings: Settings) -> None:
    torch.set_num_threads(THREADS)
    table = Table("Workload", "Shape", "NumPy, s", *HEADINGS, "fastersom, s", *HEADINGS)
    numpy_races, fastersom_races = {}, {}
    for workload, rows in settings.chosen(WORKLOADS):
        with serve(programs=settings.programs) as server:
            track = Track(server, rows, workload.side, settings.repeat)
            first = numpy_races[workload.name] = track.race_numpy()
            second = fastersom_races[workload.name] = race_fastersom(track)
        table.row(workload.name, workload.shape(rows), *first.cells(), *second.cells())
    for group, members in GROUPS.items():
        if all(member.name in numpy_races for member in members):
            cells = [f"Geometric mean, {group}", ""]
            for races in numpy_races, fastersom_races:
                cells += ["", "", mean_speedup(races[member.name] for member in members), ""]
            table.row(*cells)
    require_equal_errors(numpy_races, "NumPy")
    require_equal_errors(fastersom_races, "fastersom")
