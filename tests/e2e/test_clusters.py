import numpy as np
import pytest
from programs import IRIS

METHODS = ("ward", "connected", "kmeans")


def blobs(centres, sizes, spread=1.0):
    truth = np.repeat(range(len(sizes)), sizes)
    centres = np.array(centres, float)[truth]
    return centres + spread * np.random.default_rng(0).normal(size=centres.shape), truth


def clusters_of_rows(som, name, source):
    units = som.csv("project", name, source)["unit"].astype(int)
    return som.csv("profile", name, "--units")["cluster"][units].astype(int)


SHAPES = {
    "seven balls": blobs([(0, 0, 0), *(10 * np.eye(3)), *(-10 * np.eye(3))], [30] * 7),
    "unequal": blobs(12 * np.eye(4), [2000, 500, 100, 40]),
    "a near pair among far ones": blobs([(0, 0), (10, 10), (90, 0), (0, 90)], [200] * 4),
    "five distinct rows": blobs(np.eye(5), [40] * 5, spread=0),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_distinct_groups_are_found_without_k(som, shape):
    rows, truth = SHAPES[shape]
    som("train", som.write("rows.npy", rows))
    for method in METHODS:
        assert "not clearly apart" not in som("cluster", "rows", "--method", method)
        found = clusters_of_rows(som, "rows", "rows.npy")
        assert len(set(found)) == len(set(truth)) == len(set(zip(found, truth, strict=True)))
        assert (np.diff(np.bincount(found)[1:]) <= 0).all()


def test_one_cloud_is_called_one(som):
    som("train", som.write("rows.npy", blobs([(0, 0, 0)], [1000])[0]))
    assert "not clearly apart" in som("cluster", "rows")


def test_clustering_adds_a_revision_that_keeps_its_past(som):
    som("train", IRIS)
    assert "`som cluster`" in som.error("profile", "iris")
    reply = som.json("cluster", "iris")
    assert (reply["map"]["revision"], reply["map"]["clusters"]["count"]) == (2, 2)
    assert (reply["clusters"][1]["label"].lower(), reply["clusters"][1]["purity"]) == ("setosa", 1)
    assert som.json("profile", "iris") == reply
    assert "clusters" not in som.json("map", "show", "iris@1")
    assert som("map", "show", "iris", "--history") == som("map", "show", "iris@1", "--history")
    assert som.json("label", "iris", IRIS)["clusters"] == reply["map"]["clusters"]
    assert "clusters" not in som.json("train", IRIS, "--init-from", "iris")


def test_profiles_are_in_original_units_and_name_what_differs(som):
    rows, truth = blobs([(5000, 0, 7), (5000, 12, 7)], [300, 100])
    rows[::9, 2] = np.nan
    som("train", som.write("rows.npy", rows), "--mask", "1,9,1")
    reply = som.json("cluster", "rows", "rows.npy", "--k", 2, "--all-columns")
    assert [[f["feature"] for f in c["distinctive"]] for c in reply["clusters"]] == [[2], [2]]
    small = reply["features"][3:]
    inside, outside = np.nanmean(rows[truth == 1], 0), np.nanmean(rows[truth == 0], 0)
    assert [f["mean"] for f in small] == pytest.approx(inside, rel=1e-6)
    assert [f["mean_elsewhere"] for f in small] == pytest.approx(outside, rel=1e-6, abs=1e-6)
    contrasts = (inside - outside) / np.nanstd(rows, 0)
    assert [f["contrast"] for f in small] == pytest.approx(contrasts, abs=1e-5)

    units = som.csv("profile", "rows", "--units")["cluster"] == 2
    hits = som.csv("hits", "rows")["hits"]
    means = np.average(som.codebook("rows")[units], 0, hits[units])
    assert som.csv("profile", "rows", "--all-columns")["mean"][3:] == pytest.approx(means)


def test_profiled_means_point_the_way_of_the_contrast(som):
    """The first group is the brighter but for one row of the second, which makes its raw mean."""
    rows, truth = blobs([(0, 300), (90, 30)], [300, 100])
    rows[-1, 1] = 1e5
    flags = ("--normalize", "arcsinh:50", "--mask", "1,0")
    som("train", som.write("rows.npy", rows), *flags)
    bright = som.json("cluster", "rows", "rows.npy", "--k", 2, "--all-columns")["features"][1]
    means = [50 * np.sinh(np.arcsinh(rows[truth == group, 1] / 50).mean()) for group in (0, 1)]
    assert [bright["mean"], bright["mean_elsewhere"]] == pytest.approx(means, rel=1e-5)
    assert bright["contrast"] > 0


def test_a_cosine_map_is_profiled_by_direction(som):
    rows, truth = blobs([(900, 100), (100, 900)], [300, 100])
    som("train", som.write("rows.npy", rows), "--metric", "cosine")
    assert "directions" in som("cluster", "rows", "--k", 2)
    directions = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    found = som.csv("profile", "rows", "rows.npy", "--all-columns")["mean"]
    assert found[:2] == pytest.approx(directions[truth == 0].mean(0), rel=1e-5)


def test_a_summary_has_the_maps_columns_and_categories_are_exact(som):
    lines = [f"{7 * i % 31},{i % 5},{i % 2 + 10 * (i >= 20)},{1 + (i >= 20)}" for i in range(30)]
    som.write("rows.csv", "\n".join(["client,zip,x,zone", *lines]))
    som("train", "rows.csv", "--id", "client", "--ignore", "zip", "--one-hot", "zone")
    assert "zone=1 1 vs 0," in som("cluster", "rows", "rows.csv", "--k", 2).replace("\n", ",")
    header = som("summarize", "rows", "rows.csv").splitlines()[0]
    assert header == "cluster,rows,share,x_mean,x_median,zone=1,zone=2"


def test_a_map_from_a_codebook_weighs_its_units_alike(som):
    codebook = som.write("units.npy", np.array([[0.0], [1], [2], [50], [51]]))
    som("map", "import", "given", codebook, "--size", "1x5")
    clusters = som.json("cluster", "given")["clusters"]
    assert [(c["share"], "rows" in c) for c in clusters] == [(0.6, False), (0.4, False)]


@pytest.fixture
def shops(som):
    som("train", som.write("x.csv", "x\n" + "0\n1\n" * 6 + "100\n101\n" * 3), "--map", "shops")
    som("cluster", "shops", "--k", 2)
    som.write("a.csv", "x,age,kind\n0,10,p\n1,20,p\n0,90,=q\n1,,\n100,7,p\n,1,p\n")
    som.write("b.csv", "x,age,kind\n101,1,=q\n100,2,=q\n")


@pytest.mark.usefixtures("shops")
def test_any_column_is_summarised_by_cluster(som):
    assert som("summarize", "shops", "a.csv", "--column", "age", "--column", "kind") == (
        "cluster,rows,share,age_mean,age_median,kind=p,kind==q\n"
        "1,4,0.8,40,20,0.6666666666666666,0.3333333333333333\n"
        "2,1,0.2,7,7,1,0\n"
    )
    flags = ("--column", "age", "--stat", "count", "--stat", "median", "--per", "kind")
    assert som("summarize", "shops", "b.csv", *flags) == (
        "kind,cluster,rows,share,age_count,age_median\n'=q,1,0,0,0,\n'=q,2,2,1,2,1.5\n"
    )
    assert "holds text" in som.error("summarize", "shops", "a.csv", "--column=kind", "--stat=mean")
    assert "x_mean" in som.error("summarize", "shops", "a.csv", "--wide", "size")


@pytest.mark.usefixtures("shops")
def test_files_by_populations_is_one_command(som):
    command = ("summarize", "shops", "a.csv", "b.csv", "--per", "file", "--wide")
    assert som(*command, "share") == "file,cluster_1,cluster_2\na.csv,0.8,0.2\nb.csv,0,1\n"
    assert som(*command, "age_mean") == "file,cluster_1,cluster_2\na.csv,40,7\nb.csv,,1.5\n"
    alone = ("summarize", "shops", "a.csv", "--per", "file", "--wide")
    assert som(*alone, "age_count") == "file,cluster_1,cluster_2\na.csv,3,1\n"
    assert som(*alone, "kind==q").endswith("a.csv,0.3333333333333333,0\n")


def test_a_summary_by_unit_agrees_with_the_projection(som):
    rows = np.random.default_rng(0).normal(size=(3000, 80))
    som("train", som.write("rows.npy", rows), "--size", "30x30")
    units = som.csv("project", "rows", "rows.npy")["unit"]
    summary = som.json("summarize", "rows", "rows.npy")
    figures = np.array(summary["figures"], float).reshape(900, 80, 2)
    for unit, figure in enumerate(figures):
        won = rows[units == unit]
        assert int(summary["rows"][unit]) == len(won)
        expected = np.c_[won.mean(0), np.median(won, 0)] if len(won) else np.nan
        np.testing.assert_allclose(figure, expected, atol=1e-12)
