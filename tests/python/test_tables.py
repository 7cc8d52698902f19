import datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import somd

KINDS = pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
MIXED = {
    "name": ["Zoë", "NA", "007", "a,b", "x"],
    "far": [1e9 + 0.125, 1e9 + 0.25, None, 1e9 + 0.75, 1e9 + 0.5],
    "kind": ["a", "b", None, "a", "b"],
    "count": [3, None, None, 7, 4],
    "flag": [True, False, None, True, False],
    "price": [Decimal("1.5"), Decimal("2.5"), None, Decimal("0.5"), Decimal("1.0")],
    "day": [datetime.date(2020, 1, day) for day in range(1, 6)],
}


def exported(client, rows, **roles):
    client.add_dataset("rows", rows, **roles)
    client.export_dataset("rows", "rows.csv")
    return pd.read_csv("rows.csv", dtype=str, keep_default_na=False).to_dict("list")


@KINDS
def test_the_server_gets_every_cell(client, kind):
    cells = exported(client, kind(MIXED))
    assert list(cells) == list(MIXED)
    for name, values in MIXED.items():
        read = float if name in ("far", "count", "flag", "price") else str
        expected = [None if value is None else read(value) for value in values]
        assert [read(cell) if cell else None for cell in cells[name]] == expected
    roles = ["id", "feature", "label", "feature", "feature", "feature", "ignored"]
    assert list(client.columns("rows")["role"]) == roles


def test_the_types_of_pandas(client):
    frame = pd.DataFrame(
        {
            "key": [2**62 + 1, 2**62 + 2],
            "nullable": pd.array([1, None], "Int8"),
            "masked": pd.array([None, 0.5], "Float32"),
            "arrow": pd.array([2.5, None], "double[pyarrow]"),
            "category": pd.Categorical([None, "b"]),
            "objects": pd.Series([1, pd.NA], dtype=object),
            7: [1.5, 2.5],
        }
    )
    assert exported(client, frame, id="key") == {
        "key": [str(2**62 + 1), str(2**62 + 2)],
        "nullable": ["1", ""],
        "masked": ["", "0.5"],
        "arrow": ["2.5", ""],
        "category": ["", "b"],
        "objects": ["1", ""],
        "7": ["1.5", "2.5"],
    }


@KINDS
def test_people_get_their_own_table_back(client, kind):
    table = kind({**MIXED, "unit": ["kg"] * 5})
    placed = client.train(table, size=(2, 2)).project(table)
    assert type(placed) is type(table)
    columns = pa.table(placed).to_pydict()
    assert list(columns)[:13] == [*MIXED, "unit", "som_unit", "row", "col", "distance", "label"]
    assert columns["name"] == MIXED["name"]
    assert [unit >= 0 for unit in columns["som_unit"]] == [True, True, False, True, True]


def test_an_index_is_kept_and_not_aligned_on(client, iris):
    trained = client.train(iris).label(iris)
    units = trained.project(iris)["unit"].to_numpy()
    order = np.random.default_rng(0).integers(150, size=150)
    shuffled = iris.iloc[order]
    placed = trained.project(shuffled)
    pd.testing.assert_frame_equal(placed[iris.columns], shuffled)
    np.testing.assert_array_equal(placed["unit"], units[order])


def test_columns_are_matched_by_name(client, iris):
    trained = client.train(iris)
    units = trained.winners(iris)["unit"]
    np.testing.assert_array_equal(trained.winners(iris.iloc[:, ::-1])["unit"], units)
    with pytest.raises(ValueError, match=iris.columns[1]):
        trained.project(iris.drop(columns=iris.columns[1]))
    one = {name: [value] for name, value in iris.iloc[0].items()} | {iris.columns[0]: [None]}
    for kind in pd.DataFrame, pl.DataFrame, pa.table:
        assert trained.winners(kind(one))["unit"][0] >= 0


def test_small_differences_survive_a_large_offset(client, numbers):
    near = client.train(numbers).winners(numbers)["unit"]
    for far in numbers + 1e9, pl.DataFrame(numbers + 1e9):
        np.testing.assert_array_equal(client.train(far).winners(far)["unit"], near)


def test_categories_become_features_on_request(client):
    table = pl.DataFrame({"colour": ["red", "blue"] * 5, "shape": ["o"] * 5 + ["x"] * 5})
    trained = client.train(table, one_hot=["colour", "shape"], size=(4, 4))
    assert "colour=red" in trained.features()["name"]
    assert trained.project(table)["unit"].n_unique() == 4


def test_what_is_left_out_is_said(client, iris):
    with pytest.warns(somd.Note, match="customer_id"):
        trained = client.train(iris.assign(customer_id=range(1000, 1150)))
    assert trained.info.columns.feature_count == 4
    with pytest.warns(somd.Note, match="column 'tags' holds List"):
        placed = trained.project(pl.from_pandas(iris).with_columns(tags=pl.lit([1, 2])))
    assert placed["tags"].to_list() == [[1, 2]] * 150
    with pytest.raises(ValueError, match='row 2, column "mass": "heavy" is not a number'):
        client.train(pd.DataFrame({"age": [1.5, 2, 4], "mass": ["3.5", "heavy", "4"]}))


@pytest.mark.parametrize(
    "convert",
    [np.asfortranarray, lambda a: a[::-1, ::2], lambda a: a.astype(">f4"), lambda a: a.astype(int)],
)
def test_arrays_of_any_layout_and_of_many_parts(client, convert):
    rows = convert(np.random.default_rng(0).normal(size=(100_003, 13)) * 100)
    client.add_dataset("rows", rows)
    client.export_dataset("rows", "rows.npy")
    np.testing.assert_array_equal(np.load("rows.npy"), rows)


def test_tables_larger_than_a_message(client):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2500))).add_prefix("c")
    wide["note"] = [f"{row} " + "é" * 10_000 for row in range(300)]
    client.add_dataset("wide", wide)
    client.export_dataset("wide", "wide.csv")
    assert pl.read_csv("wide.csv").equals(pl.from_pandas(wide))


def test_masked_values_are_missing(client):
    client.add_dataset("rows", np.ma.masked_equal([[1, -999], [3, 4]], -999))
    client.export_dataset("rows", "rows.npy")
    np.testing.assert_array_equal(np.load("rows.npy"), [[1, np.nan], [3, 4]])


def test_files_with_reading_options(client):
    Path("a.csv").write_text("x|y\n1.5|-999\n")
    Path("b.csv").write_text("x|y\n3.5|4.5\n")
    cells = exported(client, somd.Files("a.csv", "b.csv", delimiter="|", missing="-999"))
    assert (cells["x"], cells["y"]) == (["1.5", "3.5"], ["", "4.5"])


@pytest.mark.parametrize(
    ("rows", "kind", "message"),
    [
        ([1, 2, 3], ValueError, r"one row is \[row\]"),
        ([[1j]], ValueError, "real numbers"),
        ([[1, np.inf]], ValueError, "row 1, column 2 is infinite"),
        (np.array([[1, "a"]], object), ValueError, "could not convert"),
        (np.empty((0, 3)), ValueError, "no values"),
        (pl.LazyFrame({"a": [1]}), ValueError, "not a LazyFrame"),
        (Path("absent.csv"), FileNotFoundError, "absent.csv"),
    ],
)
def test_bad_rows_are_refused_and_leave_nothing(client, stored, rows, kind, message):
    with pytest.raises(kind, match=message):
        client.train(rows)
    assert stored() == []
