import numpy as np
import pytest
from programs import IRIS, wait_until


def row_by_row(rows, codebook, steps, pull):
    """Plain float64 training in file order. `pull` takes the step and the units' distances."""
    for step in range(steps):
        gaps = rows[step % len(rows)] - codebook
        codebook = codebook + pull(step, np.abs(gaps).sum(1))[:, None] * gaps
    return codebook


def ring_pull(step, distances):
    apart = np.abs(np.arange(12) - distances.argmin())
    apart = np.minimum(apart, 12 - apart)
    radius = 2.5 - 2 * step / 129
    return 0.4 * 20 / (21 + step) * np.select([apart <= radius, apart <= 2 * radius], [1, 0.25])


def gas_pull(step, distances):
    radius = 2.5 * 0.2 ** (step / 129)
    return 0.4 * 20 / (21 + step) * np.exp(-distances.argsort().argsort() / radius)


@pytest.mark.parametrize(
    ("flags", "pull"),
    [
        ("sequential --shape cyl --neighborhood double-cylinder --ring-level 0.25", ring_pull),
        ("neural-gas", gas_pull),
    ],
)
def test_training_and_its_snapshots_agree_with_numpy(som, flags, pull):
    rng = np.random.default_rng(0)
    rows, start = rng.normal(size=(50, 3)), rng.normal(size=(12, 3))
    som(
        *("train", som.write("rows.npy", rows), "--algorithm", *flags.split(), "--size", "1x12"),
        *("--init-from", som.write("start.npy", start), "--normalize", "none", "--order", "file"),
        *("--metric", "manhattan", "--phase", "130steps:2.5:0.5:0.4:hyperbolic:20"),
        *("--snapshots", "0,20,75"),
    )
    np.testing.assert_allclose(som.codebook("rows"), row_by_row(rows, start, 130, pull), atol=1e-5)
    for step in (0, 20, 75):
        expected = row_by_row(rows, start, step, pull)
        np.testing.assert_allclose(som.codebook("rows", "--snapshot", step), expected, atol=1e-5)
    assert "has them at 0 20 75" in som.error("map", "export", "rows", "--snapshot", 5)
    epochs = som.json("map", "show", "rows", "--history")["epochs"]
    assert [epoch["steps"] for epoch in epochs] == ["50", "100", "130"]
    assert epochs[0]["rate"] == pytest.approx(0.4 * 20 / 21)


def test_neural_gas_has_errors_and_projections_but_no_topography(som):
    trained = som.json("train", IRIS, "--algorithm", "neural-gas", "--units", 13)
    quality = som.json("quality", "iris", IRIS)
    assert "topographic_error" not in {**trained, **quality}
    assert "topographic" not in som.on_terminal("map", "show", "iris")
    projected = som.csv("project", "iris", IRIS)
    assert set(projected["unit"]) == set(range(13))
    assert projected["distance"].mean() == pytest.approx(trained["quantization_error"])
    assert "neural gas" in som.error("umatrix", "iris")


def test_lvq_moves_the_border_between_two_classes(som):
    som("map", "import", "pair", som.write("pair.csv", "x,kind\n0,a\n10,b\n"), "--size", "1x2")
    rows = som.write("rows.csv", "x,kind\n2,a\n6,a\n20,b\n")
    tuned = ("--algorithm", "lvq", "--order", "file", "--phase", "2steps:0:0:0.5:reciprocal")
    assert som.json("train", rows, "--map", "pair", "--init-from", "pair", *tuned)["revision"] == 2
    assert som.codebook("pair").ravel().tolist() == [1, 11]


def test_cosine_leaves_columns_alone_and_measures_angles(som, iris):
    trained = som.json("train", IRIS, "--metric", "cosine")
    assert trained["options"]["normalize"] == "NORMALIZE_NONE"
    units = som.codebook("iris")
    cosines = iris @ units.T / np.outer(*(np.linalg.norm(m, axis=1) for m in (iris, units)))
    assert trained["quantization_error"] == pytest.approx(1 - cosines.max(1).mean(), rel=1e-4)


@pytest.mark.parametrize(
    ("flags", "units"),
    [("--size small", 15), ("--units 30", 32), ("--units-per-class 5", 15), ("--size 3x3x3", 27)],
)
def test_the_size_can_be_asked_for_in_several_ways(som, flags, units):
    som("train", IRIS, *flags.split())
    assert len(som.codebook("iris")) == units


def test_a_preset_sets_defaults_that_options_override(som):
    trained = som("train", IRIS, "--preset", "sompak", "--init", "median", "--rate-decay", "inv")
    assert "sequential, sompak preset, file order, median start, bubble" in trained
    assert "(rate 0.02, inv)" in trained
    assert "chebyshev distance" in som("train", IRIS, "--grid-distance", "chebyshev")


def test_a_tolerance_ends_training_early_and_says_so(som):
    trained = som.json("train", IRIS, "--phase", "500:1:1", "--tolerance", 1e-4)
    epochs = som.json("map", "show", "iris", "--history")["epochs"]
    assert epochs[-1]["change"] < 1e-4 <= epochs[-2]["change"]
    assert trained["notes"][0].endswith(f"epochs skipped: {500 - len(epochs)}")


def test_a_job_is_cancelled_in_the_middle_of_an_epoch(som):
    som.write("rows.npy", np.random.default_rng(0).normal(size=(2_000_000, 2)).astype(np.float32))
    phases = ("--phase", "1steps:500:500", "--phase", "1:500:500")  # The second takes hours.
    job = som.detach("rows.npy", "--algorithm", "sequential", "--size", "1000x1000", *phases)
    wait_until(lambda: "1/2" in som("job", "show", job))
    som("job", "cancel", job)
    assert som.state(job) == "cancelled"


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--neighborhood mexican-hat", "use --algorithm sequential"),
        ("--algorithm sequential --device cuda", "batch training only"),
        ("--algorithm lvq", "give it as --init-from"),
        ("--phase 5:2:1:0.5", "no learning rate"),
        ("--algorithm sequential --phase 5:2:1:0.5:fast", "not one of linear|inv|power"),
        ("--snapshots 24", "has 23 steps, each of one epoch"),
        ("--size small --units 9", "give one of them"),
    ],
)
def test_a_senseless_combination_is_refused_with_the_reason(som, flags, reason):
    assert reason in som.error("train", IRIS, *flags.split())
    assert not som.names("map")
