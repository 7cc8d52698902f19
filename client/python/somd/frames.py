"""pandas, Polars and Arrow tables, seen alike through Narwhals."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from somd.display import free_name
from somd.errors import warn_of


@dataclass(frozen=True)
class Column:
    """NaN is a missing number, and "" a missing text."""

    name: str
    values: NDArray[Any] | list[str]


def is_frame(rows: object) -> bool:
    return isinstance(nw.from_native(rows, pass_through=True), nw.DataFrame)


def columns_of(frame: Any, as_text: Collection[str]) -> list[Column]:
    """Whole numbers in the columns `as_text` become text, which keeps all the digits of an id."""
    return [
        Column(str(series.name), _values(series, str(series.name) in as_text))
        for series in nw.from_native(frame, eager_only=True).iter_columns()
    ]


def with_columns(frame: Any, columns: Mapping[str, NDArray[Any]]) -> Any:
    """A table of the same kind, and with the same index. A name in use gets `som_` before it."""
    table = nw.from_native(frame, eager_only=True)
    taken = set(table.columns)
    added = []
    for name, values in columns.items():
        name = free_name(name, taken)
        taken.add(name)
        is_text = values.dtype == object
        cells, kind = (values.tolist(), nw.String) if is_text else (values, None)
        added.append(nw.new_series(name, cells, kind, backend=table.implementation))
    return table.with_columns(*added).to_native()


def _values(series: Any, as_text: bool) -> NDArray[Any] | list[str]:
    kind = series.dtype
    if kind.is_nested():
        warn_of([f"column {series.name!r} holds {kind}, so its values are left out"])
        return [""] * len(series)
    if (kind.is_numeric() or kind == nw.Boolean) and not (as_text and kind.is_integer()):
        numbers: NDArray[Any] = (series if kind.is_float() else series.cast(nw.Float64)).to_numpy()
        return numbers
    cells = series.to_list()
    for row in np.flatnonzero(series.is_null().to_numpy()):
        cells[row] = None
    # pandas keeps numbers as objects once None is among them.
    is_untyped = kind in (nw.Object, nw.Unknown, nw.String) and not as_text
    if is_untyped and all(isinstance(cell, Real | Decimal | None) for cell in cells):
        return np.array(cells, np.float64)
    return ["" if cell is None else str(cell) for cell in cells]
