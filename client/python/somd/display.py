"""Results that show themselves in a notebook."""

import html
import os
import struct
from collections.abc import Container, MutableSequence, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from google.protobuf.message import Message
from numpy.typing import NDArray

from somd.options import Descriptor, word_for

_SHOWN_ROWS = 20
_SHOWN_COLUMNS = 20


class Table(dict[str, NDArray[Any]]):
    """Columns by name, as `pandas.DataFrame`, `polars.DataFrame` and `pyarrow.table` take them."""

    @classmethod
    def of_lists(cls, message: Any, *left_out: str) -> Self:
        """A column for each repeated field that has entries."""
        return cls(
            (described.name, _array(described, values))
            for described, values in message.ListFields()
            if isinstance(values, MutableSequence) and described.name not in left_out
        )

    @classmethod
    def of_records(cls, kind: type[Message], records: Sequence[Any]) -> Self:
        """A line for each message, and a column for each plain field. An unset number is NaN."""
        return cls(
            (described.name, _array(described, [_cell(described, each) for each in records]))
            for described in kind.DESCRIPTOR.fields
            if not described.message_type
        )

    def add_figures(self, names: Sequence[str], figures: Sequence[float]) -> Self:
        """Adds columns whose values come line after line."""
        if names:
            lines = np.asarray(figures, np.float64).reshape(-1, len(names))
            for name, column in zip(names, lines.T, strict=True):
                self[free_name(name, self)] = column
        return self

    def _repr_html_(self) -> str:
        names = list(self)[:_SHOWN_COLUMNS]
        count = max(map(len, self.values()), default=0)
        lines = zip(*(self[name][:_SHOWN_ROWS] for name in names), strict=True)
        body = "".join(_html_line("td", line) for line in lines)
        size = f"{count:,} rows, {len(self):,} columns"
        return f"<table>{_html_line('th', names)}{body}</table><p>{size}</p>"


def free_name(name: str, taken: Container[str]) -> str:
    """`name`, with `som_` before it if it is in use."""
    return free_name(f"som_{name}", taken) if name in taken else name


def _cell(described: Descriptor, record: Any) -> Any:
    value = getattr(record, described.name)
    if described.enum_type:
        return word_for(described.enum_type, value)
    return np.nan if described.has_presence and not record.HasField(described.name) else value


def _array(described: Descriptor, values: Sequence[Any]) -> NDArray[Any]:
    if described.type in (described.TYPE_STRING, described.TYPE_ENUM):
        return np.array(list(values), object)
    return np.array(values)


def _html_line(tag: str, cells: Sequence[Any]) -> str:
    texts = (f"{cell:.6g}" if isinstance(cell, float) else str(cell) for cell in cells)
    return f"<tr>{''.join(f'<{tag}>{html.escape(text)}</{tag}>' for text in texts)}</tr>"


@dataclass(frozen=True)
class _Document:
    data: bytes = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_bytes(self.data)


class Picture(_Document):
    """The bytes of a PNG, SVG or PDF file."""

    @property
    def format(self) -> str:
        return {b"\x89PNG": "png", b"%PDF": "pdf"}.get(self.data[:4], "svg")

    def save(self, path: str | os.PathLike[str]) -> None:
        ending = Path(path).suffix.lower().removeprefix(".")
        if ending in ("png", "svg", "pdf") and ending != self.format:
            raise ValueError(f'the picture is a {self.format}; plot it with format="{ending}"')
        super().save(path)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]] | None:
        if self.format != "png":
            return None
        (width,) = struct.unpack_from(">I", self.data, 16)
        return self.data, {"width": width // 2}  # It has two pixels to a point.

    def _repr_svg_(self) -> str | None:
        return self.data.decode() if self.format == "svg" else None

    def _repr_pdf_(self) -> bytes | None:
        return self.data if self.format == "pdf" else None


class Page(_Document):
    """The bytes of a self-contained HTML page."""

    def _repr_html_(self) -> str:
        return (
            '<iframe sandbox="allow-scripts" style="width:100%;height:720px;border:0" '
            f'srcdoc="{html.escape(self.data.decode())}"></iframe>'
        )
