import os
import re
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import plain
import pytest
import somd
from grpc import StatusCode
from programs import IRIS, ROOT, Som, wait_until
from somd import v1
from somd.calls import Request

CALLS = [
    name
    for proto in sorted((ROOT / "proto/som/v1").glob("*.proto"))
    for name in re.findall(r"^\s*rpc (\w+)", proto.read_text(), re.MULTILINE)
]


def test_every_call_of_the_api_reaches_its_handler(client):
    def code_of(call):
        try:
            client.call(call)
        except somd.Error as error:
            return error.code
        return StatusCode.OK

    answers = {StatusCode.OK, StatusCode.INVALID_ARGUMENT, StatusCode.NOT_FOUND}
    assert len(CALLS) > 30
    assert {call: code for call in CALLS if (code := code_of(call)) not in answers} == {}


def test_training_gives_the_map_that_som_does(client, folder, server, iris):
    som = Som(folder, SOM_SERVER=server.address)
    som("train", IRIS, "--map=cli", "--size=6x5", "--algorithm=neural-gas", "--seed=7")
    ours = client.train(iris, "ours", size=(6, 5), algorithm="neural_gas", seed=np.int64(7))
    np.testing.assert_array_equal(ours.codebook(), som.codebook("cli"))
    assert ours.info.columns == client.map("cli").info.columns


def test_winners_and_errors_agree_with_numpy(client, numbers):
    trained = client.train(numbers, size=(7, 5), lattice="rect")
    distances = plain.distances(numbers, trained.codebook(), numbers.std(axis=0, ddof=1))
    found = trained.project(numbers, k=2)
    np.testing.assert_array_equal(found["unit"], distances.argmin(axis=1))
    np.testing.assert_array_equal(found["row"] + 7 * found["col"], found["unit"])
    np.testing.assert_allclose(found["distance2"], np.sort(distances)[:, 1], atol=1e-5)
    np.testing.assert_array_equal(trained.hits()["hits"], np.bincount(found["unit"], minlength=35))
    assert trained.quality(numbers).quantization_error == pytest.approx(found["distance"].mean())
    assert trained.umatrix().shape == (13, 9)
    unary = client.call("Project", numbers[:3], map=trained.reference)
    assert list(unary.unit) == list(found["unit"][:3])


def test_options_take_their_shape_from_the_messages():
    options = {
        "size": (3, 4),
        "shape": "Toroid",
        "mask": np.array([1, 0.5]),
        "phases": [(10, 3, 1), {"steps": 50, "decay": "power_law"}],
        "normalize_rules": [{"columns": "a", "chain": ["log", ("arcsinh", 150)]}],
        "tune": {"sizes": [(2, 3), "big", 40]},
    }
    assert Request("CreateJob", [], options).head.spec == v1.JobSpec(
        options={
            "size": {"rows": 3, "cols": 4},
            "shape": v1.SHAPE_TOROID,
            "mask": [1, 0.5],
            "phases": {
                "phases": [
                    {"epochs": 10, "radius_start": 3, "radius_end": 1},
                    {"steps": 50, "decay": v1.RATE_DECAY_POWER_LAW},
                ]
            },
            "normalize_rules": [
                {
                    "columns": ["a"],
                    "chain": [
                        {"method": v1.NORMALIZE_LOG},
                        {"method": v1.NORMALIZE_ARCSINH, "cofactor": 150},
                    ],
                }
            ],
        },
        tune={
            "sizes": [{"grid": {"rows": 2, "cols": 3}}, {"scale": "MAP_SCALE_BIG"}, {"units": 40}]
        },
    )


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"latice": "rect"}, TypeError, "did you mean lattice"),
        ({"lattice": "square"}, ValueError, "lattice='square': expected one of hexa, rect"),
        ({"length": "long", "epochs": (1, 2)}, ValueError, "cannot go with length"),
        ({"size": (1, 2, 3, 4)}, ValueError, r"at most \(rows, cols, layers\)"),
        ({"size": "8x6"}, ValueError, r"expected \(rows, cols, layers\)"),
        ({"epochs": 10}, ValueError, r"expected \(rough, fine\)"),
        ({"ignore": "nothing"}, somd.InvalidArgument, "there is no column"),
        ({"init_from": "absent"}, somd.NotFound, "absent"),
    ],
)
def test_a_bad_option_is_named(client, stored, iris, options, kind, message):
    with pytest.raises(kind, match=message):
        client.train(iris, **options)
    assert stored() == []


def test_datasets(client, folder, iris):
    dataset = client.add_dataset("flowers", iris, ignore=1)
    assert client.datasets() == [client.dataset("flowers")]
    assert list(client.columns("flowers")["role"]) == ["ignored", *["feature"] * 3, "label"]
    assert client.train(dataset).info.name == "flowers"
    client.export_dataset("flowers", "out.csv")
    assert (folder / "out.csv").read_text().count("\n") == 151
    client.backup("backup.tar")
    assert tarfile.is_tarfile("backup.tar")
    client.delete_dataset("flowers")
    with pytest.raises(somd.NotFound):
        client.export_dataset("flowers", "out.csv")
    assert (folder / "out.csv").read_text().count("\n") == 151


def test_lists_join_their_pages(client):
    for number in range(101):
        client.add_dataset(f"d{number:03}", [[1.0]])
    assert [each.name for each in client.datasets()] == [f"d{n:03}" for n in range(101)]


def test_revisions_tags_and_files(client, iris):
    first = client.train(IRIS, size=(5, 4))
    first.tag("prod")
    second = client.train(iris, "iris", init_from=first, phases=[(2, 1, 1)])
    assert [each.reference for each in client.maps("iris")] == ["iris@1", "iris@2"]
    assert client.map("iris@prod").reference == "iris@1"
    assert len(second.history()["radius"]) == 2
    assert list(second.features()["name"]) == list(iris.columns[:4])

    second.export("iris.som")
    assert client.import_map("copy", "iris.som").project(iris).equals(second.project(iris))
    with pytest.warns(somd.Note, match="normalisation"):
        second.export("iris.npy")
    second.delete()
    assert client.map("iris").reference == "iris@1"


def test_training_starts_from_an_array(client, numbers):
    start = numbers[::25]
    options = {"size": (3, 2), "normalize": "none", "phases": [(1, 0, 0)]}
    trained = client.train(numbers, init_from=start, **options)
    winners = plain.distances(numbers, start, 1).argmin(axis=1)
    means = [numbers[winners == unit].mean(axis=0) for unit in range(6)]
    np.testing.assert_allclose(trained.codebook(), means, rtol=1e-5)


def test_labels_measures_and_rewrites(client, iris):
    labelled = client.train(iris, size=(4, 3)).label(iris)
    assert labelled.quality(iris).accuracy > 0.8
    by_class = labelled.measure(iris, "class-hits")
    assert [by_class[name].sum() for name in iris.iloc[:, 4].unique()] == [50, 50, 50]
    edited = labelled.edit_labels("replace", items=[0], labels="first")
    assert edited.unit_labels()["label"][0] == "first"
    assert edited.edit_labels("clear").unit_labels() == {}
    assert labelled.label_rows(iris, "placed").rows == 150
    client.edit_row_labels("placed", "marked", "replace", column="mark", labels="seen")
    client.export_dataset("marked", "marked.csv")
    assert set(pd.read_csv("marked.csv")["mark"]) == {"seen"}
    labelled.rewrite(iris.iloc[:, :4], "normalize", "z.npy")
    np.testing.assert_allclose(np.load("z.npy").std(axis=0, ddof=1), 1, rtol=1e-5)


def test_a_pipe_is_stored_whole_or_not_at_all(client, server, stored):
    def add(name, interrupt):
        source, sink = os.pipe()
        with ThreadPoolExecutor(1) as thread, os.fdopen(source), os.fdopen(sink, "wb") as pipe:
            added = thread.submit(client.add_dataset, name, Path(f"/dev/fd/{source}"))
            pipe.write(b"1,2\n" * 2_000_000)
            pipe.flush()
            interrupt()
        return added.result()

    def restart():
        wait_until(server.blobs)
        server.restart()

    with pytest.raises(somd.Unavailable, match="pipe cannot be sent twice"):
        add("part", restart)
    assert add("whole", lambda: None).rows == 2_000_000
    assert stored() == ["whole"]


def test_a_backup_is_for_its_owner_alone_unless_it_replaces_a_shared_one(client, folder):
    backup = folder / "somd.tar"
    client.backup(backup)
    assert backup.stat().st_mode & 0o777 == 0o600
    backup.chmod(0o640)
    client.backup(backup)
    assert backup.stat().st_mode & 0o777 == 0o640
