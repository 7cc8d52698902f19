import html
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import somd

CENTRES = {"a": (0, 0), "b": (10, 0), "<i>c": (0, 10)}


@pytest.fixture
def blobs():
    kinds = np.repeat(list(CENTRES), [150, 100, 50])
    points = np.array([CENTRES[kind] for kind in kinds]) + np.random.default_rng(0).normal(
        size=(300, 2)
    )
    return pd.DataFrame({"x": points[:, 0], "y": points[:, 1], "kind": kinds})


@pytest.fixture
def trained(client, blobs):
    return client.train(blobs, "blobs", size=(10, 10))


def test_clusters_and_their_summaries_agree_with_pandas(trained, blobs):
    clustered = trained.cluster()
    placed = clustered.project(blobs)
    assert list(placed["cluster"]) == [1] * 150 + [2] * 100 + [3] * 50
    assert list(clustered.clusters()["rows"]) == [150, 100, 50]
    assert clustered.clusters()["distinctive"][1].startswith("high x")
    np.testing.assert_array_equal(
        clustered.unit_clusters()["cluster"][placed["unit"]], placed["cluster"]
    )
    by_cluster = placed.groupby("cluster")[["x", "y"]]
    np.testing.assert_allclose(
        clustered.profiles(blobs)["mean"], by_cluster.mean().to_numpy().ravel(), atol=1e-4
    )
    summary = clustered.summarize(blobs)
    np.testing.assert_allclose(summary["y_median"], by_cluster.median()["y"])
    assert list(summary["kind=b"]) == [0, 1, 0]
    assert "kind=&lt;i&gt;c" in summary._repr_html_()


def test_anomalies_name_their_cause(trained):
    new = pd.DataFrame({"x": [0, 0, 40], "y": [0, -30, 0]})
    placed = trained.project(new, anomalies={"quantile": 0.95, "causes": 1})
    assert list(placed["anomaly"]) == [False, True, True]
    assert list(placed["cause"][1:]) == ["y", "x"]
    assert "cause2" in trained.project(new, anomalies=True)
    assert "anomaly" not in trained.project(new, anomalies=False)
    assert trained.quality(new).drift.anomalous == pytest.approx(2 / 3)


def test_tuning_keeps_the_chosen_trial(client, blobs):
    tuned = client.tune(blobs, sizes=[(3, 3), (6, 5)], radii=1, seeds=1, lattice="rect")
    trials = pd.DataFrame(tuned.trials())
    assert list(trials["rows"]) == [3, 6]
    assert trials[trials["chosen"]]["cols"].item() == tuned.info.options.size.cols


def test_pictures_show_themselves(trained, blobs):
    picture = trained.plot("umatrix+hits", "components", rows=blobs, width=600)
    assert picture._repr_png_() == (picture.data, {"width": 300})
    assert picture._repr_svg_() is None
    assert "<svg" in trained.plot(format="svg")._repr_svg_()
    trained.plot(format="pdf").save("map.pdf")
    assert Path("map.pdf").read_bytes().startswith(b"%PDF")


def test_a_picture_is_not_saved_as_another_kind(trained):
    with pytest.raises(ValueError, match='format="svg"'):
        trained.plot().save("map.svg")


def test_the_report_is_shown_apart_from_the_notebook(trained, blobs):
    page = trained.report(blobs)
    frame = re.fullmatch(
        r'<iframe sandbox="allow-scripts" [^<>]*srcdoc="([^"<>]*)"></iframe>', page._repr_html_()
    )
    assert html.unescape(frame[1]) == page.data.decode()


def test_results_as_files(trained, blobs):
    trained.write_projection(blobs, "units.jsonl", keep="kind")
    lines = [json.loads(line) for line in Path("units.jsonl").read_text().splitlines()]
    assert [line["unit"] for line in lines] == list(trained.winners(blobs)["unit"])
    assert [line["kind"] for line in lines] == list(blobs["kind"])
    trained.write_umatrix("umatrix.npy", mode="max")
    np.testing.assert_allclose(np.load("umatrix.npy"), trained.umatrix(mode="max"))


def test_a_long_table_shows_its_start():
    shown = somd.Table(n=np.arange(5000))._repr_html_()
    assert shown.count("<td>") == 20
    assert "5,000 rows" in shown
