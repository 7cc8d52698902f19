import io

import numpy as np
import pytest
from programs import IRIS

HEADER = "sepal_length,sepal_width,petal_length,petal_width"


def numbers(text):
    return np.genfromtxt(io.StringIO(text), delimiter=",", skip_header=1, usecols=range(4))


@pytest.fixture
def distances(som, iris):
    """From each iris row to each unit of a 7x5 rect map that ended at radius 0.8."""
    som("train", IRIS, "--size", "7x5", "--lattice", "rect", "--phase", "10:3:0.8")
    return np.linalg.norm((iris[:, None] - som.codebook("iris")) / iris.std(0, ddof=1), axis=2)


def grid_distances():
    places = np.stack(np.divmod(np.arange(35), 7), axis=1)
    return np.linalg.norm(places[:, None] - places, axis=2)


def test_hits_of_every_kind_agree_with_numpy(som, distances):
    winners = distances.argmin(1)
    by_class = som.csv("hits", "iris", IRIS, "--mode", "class")
    for name, own in zip(by_class.dtype.names[3:], winners.reshape(3, 50), strict=True):
        assert (by_class[name] == np.bincount(own, minlength=35)).all()
    apart = grid_distances()[winners]
    kernel = som.csv("hits", "iris", IRIS, "--mode", "kernel")["hits"]
    np.testing.assert_allclose(kernel, np.exp(-(apart**2) / (2 * 0.8**2)).sum(0))
    flags = ("--mode", "kernel", "--neighborhood", "bubble", "--radius", 2)
    assert (som.csv("hits", "iris", IRIS, *flags)["hits"] == (apart <= 2).sum(0)).all()
    fuzzy = (1 / (1 + (distances / distances.min(1).mean()) ** 2)).sum(0)
    np.testing.assert_allclose(
        som.csv("hits", "iris", IRIS, "--mode", "fuzzy")["hits"], fuzzy, 1e-5
    )
    assert "--mode kernel" in som.error("hits", "iris", "--radius", 2)
    assert "SOURCE" in som.error("hits", "iris", "--mode", "fuzzy")


def test_distortion_agrees_with_numpy(som, distances):
    pull = np.exp(-(grid_distances()[distances.argmin(1)] ** 2) / (2 * 0.8**2))
    totals = (pull * distances**2).sum(0)
    assert float(som("distortion", "iris", IRIS)) == pytest.approx(totals.sum() / 150, 1e-5)
    np.testing.assert_allclose(
        som.csv("distortion", "iris", IRIS, "--units")["total"], totals, 1e-5
    )


def test_a_trajectory_has_each_rows_step_on_the_grid(som, distances):
    winners = distances.argmin(1)
    steps = som.csv("trajectory", "iris", IRIS)["step"]
    np.testing.assert_allclose(steps, [np.nan, *grid_distances()[winners[:-1], winners[1:]]])


def test_neural_gas_has_no_measure_that_needs_a_grid(som):
    som("train", IRIS, "--algorithm", "neural-gas", "--size", "1x8")
    assert "neural gas" in som.error("trajectory", "iris", IRIS)
    assert "neural gas" in som.error("distortion", "iris", IRIS, "--radius", 1)
    assert len(som.csv("hits", "iris", IRIS, "--mode", "fuzzy")) == 8


def test_quantizing_gives_each_row_its_prototype(som, distances):
    som("quantize", "iris", IRIS, "-o", "few.npy")
    assert (np.load(som.folder / "few.npy") == som.codebook("iris")[distances.argmin(1)]).all()
    assert som("quantize", "iris", IRIS).splitlines()[1].endswith("etosa")


def test_filling_in_leaves_known_values_and_empty_rows(som, distances, iris):
    gaps = np.where(np.random.default_rng(0).random(iris.shape) < 0.3, np.nan, iris)
    gaps[7] = np.nan
    som("fill", "iris", som.write("gaps.npy", gaps), "-o", "whole.npy")
    units = som.codebook("iris")
    winners = np.nansum(((gaps[:, None] - units) / iris.std(0)) ** 2, axis=2).argmin(1)
    expected = np.where(np.isnan(gaps), units[winners], gaps)
    expected[np.isnan(gaps).all(1)] = np.nan
    np.testing.assert_array_equal(np.load(som.folder / "whole.npy"), expected)


def test_a_column_that_the_rows_lack_is_predicted_on_request(som, distances, iris):
    header = HEADER.removesuffix(",petal_width")
    np.savetxt(som.folder / "three.csv", iris[:, :3], delimiter=",", header=header, comments="")
    assert 'needs column "petal_width"' in som.error("fill", "iris", "three.csv")
    text = som("fill", "iris", "three.csv", "--add", "petal_width")
    assert text.startswith(HEADER + "\n")
    assert (numbers(text)[:, :3] == iris[:, :3]).all()
    assert np.corrcoef(numbers(text)[:, 3], iris[:, 3])[0, 1] > 0.9


def test_columns_have_their_own_chains_which_are_undone_on_output(som, iris):
    rules = ["range", "sepal_width=log,var", "petal_length,4=arcsinh:2"]
    assert "; ".join(rules) in som("train", IRIS, *(f"--normalize={rule}" for rule in rules))
    logs = np.log(iris[:, 1] - 2 + 1)
    expected = np.column_stack(
        [
            (iris[:, 0] - 4.3) / 3.6,
            (logs - logs.mean()) / logs.std(ddof=1),
            np.arcsinh(iris[:, 2:] / 2),
        ]
    )
    np.testing.assert_allclose(numbers(som("normalize", "iris", IRIS)), expected, atol=1e-12)
    seen = som("normalize", "iris", som.write("units.npy", som.codebook("iris")))
    np.testing.assert_allclose(
        np.loadtxt(io.StringIO(seen), delimiter=","),
        som.codebook("iris", "--normalized"),
        atol=1e-9,
    )


@pytest.mark.parametrize("method", ["range", "log", "logistic", "histD", "histC", "arcsinh"])
def test_rows_far_outside_the_fitted_range_are_placed(som, iris, method):
    som("train", IRIS, "--normalize", method)
    units = som.codebook("iris")
    assert (iris.min(0) - 1e-5 <= units).all()
    assert (units <= iris.max(0) + 1e-5).all()
    far = som.write("far.csv", HEADER + "\n-1e6,-1e6,-1e6,-1e6\n1e6,1e6,1e6,1e6\n")
    assert np.isfinite(numbers(som("normalize", "iris", far))).all()
    assert np.isfinite(som.csv("project", "iris", far)["distance"]).all()


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["cube"], "arcsinh[:COFACTOR]"),
        (["log:2"], "only arcsinh has a cofactor"),
        (["arcsinh:0"], "above 0"),
        (["height=log"], 'no column "height"'),
        (["log,var", "range"], "twice"),
    ],
)
def test_a_bad_normalisation_is_refused_with_its_cause(som, values, cause):
    assert cause in som.error("train", IRIS, *(f"--normalize={value}" for value in values))
