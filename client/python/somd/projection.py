"""A `Projection` message as columns."""

from collections.abc import Callable, Sequence

import numpy as np

from somd import v1
from somd.display import Table


def projection_table(found: v1.Projection, feature_names: Callable[[], Sequence[str]]) -> Table:
    """A list with several entries a row gives the columns `unit`, `unit2` and so on."""
    table = Table()
    rows = len(found.unit) // found.k
    for name, values in Table.of_lists(found, "classes", "shares").items():
        if name == "cause":
            values = np.array([*feature_names(), ""], object)[values]  # -1 is the last.
        for rank, column in enumerate(values.reshape(rows, -1).T, 1):
            table[f"{name}{rank}" if rank > 1 else name] = np.ascontiguousarray(column)
    return table.add_figures([f"share_{name}" for name in found.classes], found.shares)
