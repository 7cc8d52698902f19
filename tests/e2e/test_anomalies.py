"""What `som project` and `som quality` say of rows besides their units."""

import io

import numpy as np
import pytest
from programs import IRIS


def readings(som, name, count, faulty, seed):
    """In the first `faulty` rows the pressure is stuck high, which makes them a tight group."""
    rows = np.random.default_rng(seed).normal(size=(count, 4))
    rows[:faulty] = rows[:faulty] / 5 + [0, 0, 9, 0]
    np.savetxt(som.folder / name, rows, "%.5f", ",", header="t,flow,pressure,speed", comments="")
    return name


def table(text):
    return np.genfromtxt(io.StringIO(text), None, delimiter=",", names=True, encoding="utf-8")


def test_fresh_outliers_are_flagged_although_training_had_some(som):
    som("train", readings(som, "plant.csv", 5000, 50, 0))
    found = table(som("project", "plant", readings(som, "new.csv", 2100, 100, 1), "--anomalies"))
    assert found["anomaly"][:100].all()
    assert set(found["cause1"][:100]) == {"pressure"}
    assert found["anomaly"][100:].mean() < 0.03
    np.testing.assert_array_equal(found["anomaly"], found["score"] > 1)

    message = som.json("project", "plant", "new.csv", "--causes", 1)
    np.testing.assert_array_equal(message["score"], found["score"])
    assert message["cause"][:100] == [2] * 100
    assert som.json("quality", "plant", "new.csv")["drift"]["anomalous"] == found["anomaly"].mean()


def test_scores_and_drift_agree_with_numpy(som):
    som("train", readings(som, "plant.csv", 3001, 0, 0), "--size", "6x6")
    trained = som.csv("project", "plant", "plant.csv")["distance"]
    found = table(som("project", "plant", readings(som, "new.csv", 999, 300, 1), "--quantile", 0.9))
    np.testing.assert_allclose(found["score"], found["distance"] / np.quantile(trained, 0.9))
    drift = som.json("quality", "plant", "new.csv")["drift"]
    below = (found["distance"] <= np.sort(trained)[:, None]).mean(1)
    assert drift["shift"] == pytest.approx(abs(below - np.linspace(0, 1, 3001)).max(), abs=3e-3)
    assert drift["median"] == pytest.approx(np.median(found["distance"]))
    assert drift["training_median"] == pytest.approx(np.median(trained))
    assert "Against the training rows" in som("quality", "plant", "new.csv")


def test_an_imported_map_says_how_to_get_its_quantiles(som, iris):
    som("map", "import", "few", som.write("few.npy", iris[::25]), "--size", "2x3")
    assert "--init-from" in som.error("project", "few", IRIS, "--anomalies")
    assert "drift" not in som.json("quality", "few", IRIS)
    som("train", IRIS, "--init-from", "few", "--training", "0,0", "--map", "few")
    np.testing.assert_allclose(som.codebook("few"), iris[::25], rtol=1e-6)
    assert som.csv("project", "few", IRIS, "--quantile", 0.9)["anomaly"].sum() == 15
    assert "--quantile" in som.error("project", "few", IRIS, "--quantile", 99)


def test_every_row_has_its_winners_cluster(som):
    som("train", IRIS)
    assert "cluster" not in som.csv("project", "iris", IRIS).dtype.names
    som("cluster", "iris", "--k", 3)
    found = som.csv("project", "iris", IRIS)
    assert set(found["cluster"]) == {1, 2, 3}
    assert set(found["cluster"][:50]).isdisjoint(found["cluster"][50:])
    assert som.json("project", "iris", IRIS)["cluster"] == list(found["cluster"])
