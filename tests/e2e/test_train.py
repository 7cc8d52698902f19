import numpy as np
import pytest
from programs import IRIS, ROOT


def batch_som(rows, weights, codebook, shape, radii):
    """Plain float64 batch training on a rect sheet, with a Gaussian neighbourhood."""
    places = np.array([(r, c) for c in range(shape[1]) for r in range(shape[0])])
    apart = ((places[:, None] - places) ** 2).sum(2)
    for radius in radii:
        winners = np.linalg.norm(rows[:, None] - codebook, axis=2).argmin(1)
        pull = np.exp(-apart[:, winners] / (2 * radius**2)) * weights
        codebook = pull @ rows / pull.sum(1, keepdims=True)
    return codebook


@pytest.mark.parametrize("file", [IRIS, ROOT / "tests/data/iris.data"])
def test_iris_gives_the_toolbox_figures(som, file):
    trained = som.json("train", file)
    assert trained["name"] == "iris"
    assert trained["options"]["size"] == {"rows": 11, "cols": 6}
    assert round(trained["quantization_error"], 3) == 0.393
    assert round(trained["topographic_error"], 3) == 0.013


def test_the_summary_tells_roles_size_and_errors(som):
    lines = [" ".join(line.split()) for line in som("train", IRIS).splitlines()]
    assert "features sepal_length, sepal_width, petal_length, petal_width" in lines
    assert "label species (text)" in lines
    assert "grid 11x6 hexa sheet" in lines
    assert "topographic error 0.013" in lines


def test_a_terminal_gets_progress_and_a_picture(som):
    screen = som.on_terminal("train", IRIS, "--phase", "500:3:1")
    assert "epoch 500/500" in screen
    assert "\x1b[38;5;" in screen
    assert "U-matrix" in screen


@pytest.mark.parametrize("stored", [False, True])
def test_training_with_roles_agrees_with_numpy(som, stored):
    rng = np.random.default_rng(0)
    rows, weights, start = rng.normal(size=(300, 3)), rng.random(300), rng.normal(size=(20, 3))
    table = np.column_stack([np.arange(300), rows, weights, rng.random((300, 2))])
    source = som.folder / "rows.csv"
    np.savetxt(source, table, delimiter=",", header="key,a,b,c,w,junk,kind", comments="")
    if stored:
        som("dataset", "add", "rows", source)
    som(
        *("train", "rows" if stored else source, "--id", "key", "--weight", "w", "--ignore", 6),
        *("--label", "kind", "--size", "5x4", "--lattice", "rect", "--normalize", "none"),
        *("--init-from", som.write("start.npy", start), "--phase", "3:2:1", "--phase", "1:0.5:0.5"),
    )
    expected = batch_som(rows, weights, start, (5, 4), [2, 1.5, 1, 0.5])
    np.testing.assert_allclose(som.codebook("rows"), expected, atol=1e-5)


def test_every_option_reaches_the_map(som):
    options = som.json(
        *("train", IRIS, "--size", "4x6", "--lattice", "rect", "--shape", "toroid", "--seed", 7),
        *("--neighborhood", "ep", "--normalize", "none", "--init", "random", "--device", "cpu"),
        *("--training", "2,3", "--mask", "1,0.5,2,0"),
    )["options"]
    assert [phase["epochs"] for phase in options.pop("phases")["phases"]] == [2, 3]
    assert options == {
        "size": {"rows": 4, "cols": 6},
        "lattice": "LATTICE_RECT",
        "shape": "SHAPE_TOROID",
        "neighborhood": "NEIGHBORHOOD_EP",
        "normalize": "NORMALIZE_NONE",
        "init": "INIT_RANDOM",
        "mask": [1, 0.5, 2, 0],
        "seed": "7",
        "device": "DEVICE_CPU",
        "algorithm": "ALGORITHM_BATCH",
        "preset": "PRESET_TOOLBOX",
        "metric": "METRIC_EUCLIDEAN",
        "scale": "MAP_SCALE_UNSPECIFIED",
        "grid_distance": "GRID_DISTANCE_EUCLIDEAN",
        "order": "ORDER_UNSPECIFIED",
        "rate_decay": "RATE_DECAY_UNSPECIFIED",
        "snapshots": [],
        "normalize_rules": [],
    }
    assert len(som.json("map", "show", "iris", "--history")["epochs"]) == 5


def test_going_on_from_a_map_or_its_codebook_is_the_same(som):
    som("train", IRIS)
    som("map", "export", "iris", "-o", "start.npy", "--normalized")
    second = som.json("train", IRIS, "--init-from", "iris", "--phase", "2:0.5:0.5")
    assert (second["revision"], second["init_from"]) == (2, "iris@1")
    from_file = ("--init-from", "start.npy", "--normalized", "--size", "11x6")
    som("train", IRIS, *from_file, "--phase", "2:0.5:0.5")
    assert (som.codebook("iris@2") == som.codebook("iris@3")).all()
    assert (som.codebook("iris@2") != som.codebook("iris@1")).any()


def test_a_changed_file_is_another_dataset(som):
    first = som.json("train", som.write("My rows.csv", "1,2\n3,4\n5,7\n"))
    assert first["name"] == "My-rows"
    assert som.json("train", "My rows.csv")["dataset"] == first["dataset"]
    som("train", som.write("My rows.csv", "1,2\n3,4\n5,8\n"))
    assert len(som.names("dataset")) == 2


def test_the_thread_count_changes_nothing(som, server):
    som.write("rows.npy", np.random.default_rng(0).normal(size=(20_000, 5)))
    for threads in ("1", "3"):
        server.restart("--threads", threads)
        som("train", "rows.npy", "--size", "8x8")
    assert (som.codebook("rows@1") == som.codebook("rows@2")).all()


@pytest.mark.parametrize(
    ("rows", "flags"),
    [
        ("a,b\n1,2\n", []),
        ("a,b\n1,5\n2,5\n3,5\n", []),
        ("a,b\n1,2\n3,1\n", ["--size", "10x10"]),
    ],
    ids=["one row", "a constant column", "more units than rows"],
)
def test_degenerate_data_gives_a_finite_map(som, rows, flags):
    som("train", "-", *flags, stdin=rows)
    assert np.isfinite(som.codebook("stdin")).all()
