import os
import pickle

import numpy as np
import plain
import polars as pl
import pyarrow as pa
import pytest
import somd
from programs import PATIENCE, Server
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from somd import SOM, portable, v1


def test_the_checks_of_scikit_learn(server, stored):
    results = check_estimator(SOM(), on_skip=None, on_fail=None)
    failures = {r["check_name"]: repr(r["exception"]) for r in results if r["status"] == "failed"}
    assert failures == {}
    assert sum(result["status"] == "passed" for result in results) > 40


def test_every_option_of_the_api_is_a_parameter():
    options = {
        *v1.TrainOptions.DESCRIPTOR.fields_by_name,
        *v1.RoleChoices.DESCRIPTOR.fields_by_name,
    }
    assert options - set(SOM().get_params()) == {"seed"}
    assert repr(clone(SOM((3, 4), lattice="rect"))) == "SOM(lattice='rect', size=(3, 4))"
    with pytest.raises(TypeError, match="latice"):
        SOM(latice="rect")


def test_answers_agree_with_numpy(server, numbers):
    som = SOM((6, 4)).fit(numbers)
    distances = plain.distances(numbers, som.codebook_, numbers.std(axis=0, ddof=1))
    units = distances.argmin(axis=1)
    np.testing.assert_array_equal(som.predict(numbers), units)
    np.testing.assert_array_equal(som.transform(numbers), np.c_[units % 6, units // 6])
    assert som.score(numbers) == pytest.approx(-distances.min(axis=1).mean(), rel=1e-5)
    som.set_params(output="distances")
    np.testing.assert_allclose(som.transform(numbers), distances, atol=1e-5)
    som.set_params(output="prototype")
    np.testing.assert_array_equal(som.transform(numbers), som.codebook_[units])


@pytest.mark.parametrize("output", ["position", "distances", "prototype"])
def test_a_row_without_values_keeps_its_place(server, numbers, output):
    som = SOM((3, 3), n_clusters=2, output=output).fit(numbers)
    rows = np.array([numbers[0], [np.nan] * 4])
    assert som.predict(rows)[1] == -1
    assert np.isnan(som.transform(rows)).mean(axis=1).tolist() == [0, 1]
    assert len(som.get_feature_names_out()) == som.transform(rows).shape[1]


def test_the_seed_decides(server, numbers):
    def codebook(random_state):
        return SOM((3, 3), algorithm="sequential", random_state=random_state).fit(numbers).codebook_

    np.testing.assert_array_equal(codebook(None), codebook(0))
    assert not np.array_equal(codebook(0), codebook(1))
    np.testing.assert_array_equal(*(codebook(np.random.RandomState(3)) for _ in range(2)))


def test_tables_with_text_in_any_order(server, iris, numbers):
    units = SOM().fit_predict(numbers)
    for table in iris, pl.from_pandas(iris), pa.table(iris):
        som = SOM().fit(table)
        assert list(som.feature_names_in_) == list(iris.columns)
        for rows in table, iris.iloc[:, ::-1], numbers:
            np.testing.assert_array_equal(som.predict(rows), units)


def test_roles_of_an_array_hold_for_new_rows(server, numbers):
    units = SOM(ignore=1).fit_predict(numbers)
    np.testing.assert_array_equal(units, SOM().fit_predict(numbers[:, 1:]))


def test_clusters(server, stored, iris):
    som = SOM(n_clusters=2).fit(iris)
    assert adjusted_rand_score(som.predict(iris), np.arange(150) < 50) > 0.9
    assert set(som.predict(iris)) == {0, 1}
    del som
    assert stored() == []


def test_in_a_pipeline(server, iris):
    rows, species = iris.iloc[:, :4], iris.iloc[:, 4]
    steps = make_pipeline(StandardScaler(), SOM(), KNeighborsClassifier())
    assert steps.set_output(transform="pandas").fit(rows, species).score(rows, species) > 0.9
    assert list(steps[:2].transform(rows).columns) == ["row", "col"]


def test_a_parallel_search_leaves_only_its_best_map_and_at_exit_none(server, stored, python):
    search = python("""
        import numpy as np, somd
        from sklearn.model_selection import GridSearchCV
        rows = np.random.default_rng(0).normal(size=(300, 3))
        sizes = {"size": [(2, 2), (3, 3), (6, 6)], "lattice": ["rect", "hexa"]}
        search = GridSearchCV(somd.SOM(), sizes, n_jobs=2, error_score="raise").fit(rows)
        status = somd.Client().status()
        print(search.best_params_["size"], status.maps, status.datasets)
    """)
    assert search.communicate(timeout=PATIENCE)[0] == "(6, 6) 1 0\n"
    assert stored() == []


def test_a_pickle_works_in_another_process_on_another_server(server, folder, python, iris):
    som = SOM(n_clusters=3, normalize="log").fit(iris)
    (folder / "model").write_bytes(pickle.dumps((som, iris)))
    (folder / "other").mkdir()
    other = Server(folder / "other")
    program = """
        import pickle
        som, rows = pickle.load(open("model", "rb"))
        print(som.predict(rows).tolist(), som.score(rows))
    """
    try:
        loader = python(program, env={**os.environ, "SOM_SERVER": other.address})
        answer = loader.communicate(timeout=PATIENCE)[0]
    finally:
        other.kill()
    assert answer == f"{som.predict(iris).tolist()} {som.score(iris)}\n"


def test_a_pickle_holds_no_token():
    som = SOM(client=somd.Client("localhost:1", token="a-very-secret-token"))
    assert b"secret" not in pickle.dumps(som)
    assert "secret" not in repr(som)
    assert clone(som).client is som.client


def test_it_outlives_its_copy_on_the_server(client, stored, numbers, monkeypatch):
    som = SOM().fit(numbers)
    units = som.predict(numbers)
    som.save_map("kept")
    first_copy = som.map_.info.name
    monkeypatch.setattr(portable, "_SECONDS_TO_STALE", -1)
    SOM(client=client).fit(numbers)
    assert first_copy not in stored()
    np.testing.assert_array_equal(som.predict(numbers), units)
    np.testing.assert_array_equal(SOM.from_map(client.map("kept")).predict(numbers), units)
    del som
    assert stored() == ["kept"]
