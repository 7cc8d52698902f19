"""`somd.SOM.fit` beside the same job on a stored dataset, and `predict` on the same rows."""

import numpy as np
import pandas as pd
import polars as pl
import somd
from harness import Rows, Table, best_of, serve
from workloads import Settings, clustered

WORKLOADS = (
    clustered("million", 1_000_000, 32, side=20),
    clustered("tenth", 100_000, 32, side=20),
)
EPOCHS = (1, 1)  # Few, since the difference does not depend on them and the noise does.


def inputs(rows: Rows) -> dict[str, object]:
    # With all of float64's digits in use.
    doubles = rows.astype(np.float64) / 3
    names = [f"x{column}" for column in range(rows.shape[1])]
    kinds = pl.Series("kind", ["red", "green", "blue"]).gather(np.arange(len(rows)) % 3)
    return {
        "NumPy float32": rows,
        "NumPy float64": doubles,
        "pandas float64": pd.DataFrame(doubles, columns=names),
        "Polars float32, with text": pl.DataFrame(rows, names).with_columns(kinds),
    }


def seconds(client: somd.Client, rows: object, side: int, repeat: int) -> list[float]:
    options = {"size": (side, side), "epochs": EPOCHS, "device": "cpu"}
    dataset = client.add_dataset("rows", rows)
    stored, _ = best_of(repeat, lambda: client.train(dataset, None, progress=False, **options))
    client.delete_dataset("rows")
    som = somd.SOM(client=client, progress=False, **options)
    fit, _ = best_of(repeat, lambda: som.fit(rows))
    predict, _ = best_of(1, lambda: som.predict(rows))
    return [stored, fit, fit - stored, predict]


def run(settings: Settings) -> None:
    table = Table("Rows", "Shape", "Stored, s", "fit, s", "Difference, s", "predict, s")
    for workload, rows in settings.chosen(WORKLOADS):
        for name, given in inputs(rows).items():
            with serve(programs=settings.programs) as server:
                times = seconds(somd.Client(server.address), given, workload.side, settings.repeat)
            table.row(name, workload.shape(rows), *(f"{time:.2f}" for time in times))
