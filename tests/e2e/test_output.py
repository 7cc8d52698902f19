"""What the commands print is whole, and true of the map."""

import numpy as np
import pytest
from programs import IRIS


@pytest.mark.parametrize(
    "command",
    [
        ("project", "iris", IRIS, "-k", 2),
        ("trajectory", "iris", IRIS),
        ("hits", "iris"),
        ("hits", "iris", IRIS, "--mode", "fuzzy"),
        ("distortion", "iris", IRIS, "--units"),
        ("map", "label", "iris"),
    ],
)
def test_places_have_a_layer_where_the_map_has_layers(som, command):
    som("train", IRIS, "--size", "4x3x2")
    table = som.csv(*command)
    assert set(table["layer"]) == {0, 1}
    for nth in ["", "2"] if "-k" in command else [""]:
        place = table["row" + nth] + 4 * table["col" + nth] + 12 * table["layer" + nth]
        np.testing.assert_array_equal(table["unit" + nth], place)
    som("train", IRIS, "--size", "4x3")
    assert "layer" not in som.csv(*command).dtype.names


def test_an_empty_row_has_no_layer(som):
    som("train", som.write("rows.csv", "a,b\n1,2\nNA,NA\n3,5\n4,1\n"), "--size", "2x2x2")
    assert som("project", "rows", "rows.csv").splitlines()[2] == ",,,,"


@pytest.mark.parametrize(
    ("flags", "lost"),
    [
        ("--normalize none", []),
        ("--normalize none --normalize 1=log", ["normalisation"]),
        ("--mask 1,1,2,2 --shape cyl", ["normalisation", "mask", "wrapping"]),
        ("--metric cosine", ["metric"]),
    ],
)
def test_an_export_says_what_it_loses(som, flags, lost):
    som("train", IRIS, *flags.split())
    som("train", IRIS, "--init-from", "iris")
    for revision, file, always in [
        ("iris@1", "t.cod", []),
        ("iris@2", "t.npy", ["column names", "size", "lattice", "labels"]),
    ]:
        done = som.attempt("map", "export", revision, "-o", file)
        assert done.returncode == 0
        named = done.stderr.rpartition(": ")[2].partition(";")[0].split(", ")
        expected = [*lost, *always, "quantiles for anomalies"]
        assert sorted(named) == sorted(f"the {part}" for part in expected)


def test_fill_suggests_add_and_takes_a_list(som):
    som("train", IRIS)
    som.write("sepals.csv", "sepal_length,sepal_width\n5,3.5\n")
    assert "--add" in som.error("fill", "iris", "sepals.csv")
    assert "--add" not in som.error("normalize", "iris", "sepals.csv")
    listed = som("fill", "iris", "sepals.csv", "--add", "petal_length,petal_width")
    assert listed == som("fill", "iris", "sepals.csv", "--add", 3, "--add", 4)


def test_neural_gas_shows_no_grid(som):
    printed = som("train", IRIS, "--algorithm", "neural-gas", "--units", 9)
    assert "grid none, 9 units" in " ".join(printed.split())
    assert "9 units" in som("map", "ls")


def test_import_promises_no_default_size(som):
    assert "normal for the data" in som("train", "--help")
    assert "normal for the data" not in som("map", "import", "--help")
