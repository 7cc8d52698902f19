import io

import numpy as np
import pytest
from programs import IRIS


def umatrix(som, *args):
    return np.loadtxt(io.StringIO(som("umatrix", *args)), delimiter=",")


@pytest.fixture
def distances(som, iris):
    """From each iris row to each unit of a 7x5 rect map, in normalised units."""
    som("train", IRIS, "--size", "7x5", "--lattice", "rect")
    return np.linalg.norm((iris[:, None] - som.codebook("iris")) / iris.std(0, ddof=1), axis=2)


def test_projection_agrees_with_numpy(som, distances):
    assert som("project", "iris", IRIS).startswith("unit,row,col,distance,label,")
    found = som.csv("project", "iris", IRIS, "-k", 2)
    best = distances.argsort(1)
    assert (found["unit"] == best[:, 0]).all()
    assert (found["unit2"] == best[:, 1]).all()
    assert (found["unit"] == found["row"] + 7 * found["col"]).all()
    np.testing.assert_allclose(found["distance"], distances.min(1), atol=1e-5)


@pytest.mark.parametrize(("flags", "norm"), [([], np.inf), (["--adjacency", 4], 1)])
def test_quality_agrees_with_numpy(som, distances, flags, norm):
    quality = som.json("quality", "iris", IRIS, *flags)
    best = distances.argsort(1)[:, :2]
    steps = np.hstack([np.diff(best % 7), np.diff(best // 7)])
    apart = np.linalg.norm(steps, norm, axis=1) > 1
    assert quality["topographic_error"] == pytest.approx(apart.mean())
    assert quality["quantization_error"] == pytest.approx(distances.min(1).mean(), rel=1e-5)
    assert quality["median_quantization_error"] == pytest.approx(np.median(distances.min(1)), 1e-5)


def test_hits_are_of_the_training_rows_or_of_others(som, distances, iris):
    winners = distances.argmin(1)
    assert (som.csv("hits", "iris")["hits"] == np.bincount(winners, minlength=35)).all()
    some = som.csv("hits", "iris", som.write("some.npy", iris[:40]))
    assert (some["hits"] == np.bincount(winners[:40], minlength=35)).all()
    assert len(som.names("dataset")) == 1


def test_the_umatrix_holds_the_distances_between_neighbours(som, distances):
    units = som.codebook("iris", "--normalized").reshape(5, 7, 4).transpose(1, 0, 2)
    down = np.linalg.norm(np.diff(units, axis=0), axis=2)
    np.testing.assert_allclose(umatrix(som, "iris")[1::2, ::2], down, rtol=1e-6)
    petals = umatrix(som, "iris", "--columns", "petal_length,4", "--mode", "max")
    across = np.linalg.norm(np.diff(units[..., 2:], axis=1), axis=2)
    np.testing.assert_allclose(petals[::2, 1::2], across, rtol=1e-6)
    assert petals[0, 0] == max(petals[0, 1], petals[1, 0])


def test_columns_are_matched_by_name_and_empty_rows_keep_their_place(som, distances):
    rows = "petal_width,petal_length,sepal_width,sepal_length\nNA,NA,NA,NA\n0.2,1.4,3.5,5.1\n"
    lines = som("project", "iris", "-", stdin=rows).splitlines()
    assert lines[1:] == [",,,,,,,", som("project", "iris", IRIS).splitlines()[1]]


def test_a_result_of_many_messages_keeps_its_order(som):
    som(
        "map",
        "import",
        "line",
        som.write("units.npy", np.arange(200.0)[:, None]),
        "--size",
        "1x200",
    )
    expected = np.random.default_rng(0).integers(200, size=700_000)
    som("dataset", "add", "rows", som.write("rows.npy", expected[:, None] + 0.25))
    lines = som("project", "line", "rows").splitlines()
    assert lines[1:] == [f"{unit},0,{unit},0.25" for unit in expected]


def test_a_very_wide_table_goes_through_every_command(som):
    rows = np.random.default_rng(0).integers(10, size=(6, 186_480))
    header = ",".join(f"a_rather_long_name_of_column_{i}" for i in range(rows.shape[1]))
    np.savetxt(som.folder / "wide.csv", rows, "%d", ",", header=header, comments="")
    for command in [
        ("dataset", "add", "wide", "wide.csv"),
        ("train", "wide", "--size", "3x2", "--training", "1,1"),
        ("dataset", "show", "wide"),
        ("dataset", "ls"),
        ("map", "show", "wide"),
        ("job", "show", 1),
        ("quality", "wide", "wide.csv"),
        ("project", "wide", "wide"),
        ("hits", "wide"),
        ("umatrix", "wide"),
    ]:
        assert 0 < len(som(*command)) < 3000, command
    assert som("dataset", "show", "wide", "--columns").count("\n") == 1 + 186_480
    assert som("dataset", "export", "wide") == (som.folder / "wide.csv").read_text()
    assert som.codebook("wide").shape == (6, 186_480)


def test_a_very_large_map_goes_through_every_command(som):
    som.write("rows.npy", np.random.default_rng(0).random((500, 13)))
    screen = som.on_terminal("train", "rows.npy", "--size", "300x300", "--phase", "1:2:2")
    assert screen.count("\n") < 45
    assert som.codebook("rows").shape == (90_000, 13)
    assert som.csv("hits", "rows")["hits"].sum() == 500
    assert umatrix(som, "rows").shape == (599, 599)
    som("map", "import", "copy", "exported.npy", "--size", "300x300")
    assert len(som.csv("project", "copy", "rows.npy")) == 500
