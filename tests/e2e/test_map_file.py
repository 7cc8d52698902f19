import re

import pytest
from programs import IRIS, ROOT, Server, Som

RICH = (
    *("--size", "6x5", "--shape", "toroid", "--mask", "1,2,0.5,1", "--metric", "manhattan"),
    *("--algorithm", "sequential", "--normalize", "histC", "--snapshots", 10, "--tolerance", 1e-9),
)
VIEWS = (
    ("project", "MAP", IRIS),
    ("quality", "MAP", IRIS),
    ("hits", "MAP"),
    ("profile", "MAP", "--all-columns"),
    ("map", "label", "MAP"),
    ("map", "show", "MAP", "--history", "--json"),
    ("map", "export", "MAP", "--snapshot", 10),
)


@pytest.fixture
def elsewhere(folder):
    (folder / "other").mkdir()
    server = Server(folder / "other")
    yield Som(folder, SOM_SERVER=server.address)
    server.kill()


def test_a_map_file_carries_a_whole_revision_to_another_server(som, elsewhere):
    som("train", IRIS, *RICH)
    som("cluster", "iris", "--k", 3)
    som("map", "tag", "iris", "prod")
    assert som.attempt("map", "export", "iris", "-o", "iris.som").stderr == ""
    before, after = (
        som.json("map", "show", "iris"),
        elsewhere.json("map", "import", "new", "iris.som"),
    )
    assert (after["imported_from"], after["revision"], after["tags"]) == ("iris@2", 1, [])
    changed = {key for key in before if before[key] != after[key]}
    assert changed <= {"name", "revision", "tags", "job", "create_time", "imported_from"}
    for view in VIEWS:
        there = elsewhere(*("new" if word == "MAP" else word for word in view))
        assert there == som(*("iris" if word == "MAP" else word for word in view))


def test_a_damaged_or_newer_map_file_is_refused_and_leaves_nothing(som, server):
    som("train", IRIS)
    som("map", "export", "iris", "--whole", "-o", "whole")
    whole, blobs = (som.folder / "whole").read_bytes(), server.blobs()
    for content, cause in [
        (whole[:-100], "cut short"),
        (whole[:2000] + bytes([whole[2000] ^ 1]) + whole[2001:], "checksum"),
        (whole[:8] + b"\2" + whole[9:], "upgrade"),
    ]:
        (som.folder / "bad.som").write_bytes(content)
        assert cause in som.error("map", "import", "bad", "bad.som")
    assert "leave out" in som.error("map", "import", "bad", "whole", "--size", "2x2")
    assert "leave out" in som.error("map", "export", "iris", "-o", "x.som", "--normalized")
    assert (som.names("map"), server.blobs()) == (["iris"], blobs)


def test_an_export_says_what_its_format_cannot_hold(som):
    def lost(file):
        return set(re.findall(r"[:,] the ([a-z ]+)", som.attempt(*export, file).stderr))

    export = ("map", "export", "iris", "-o")
    som("train", IRIS, "--lattice", "rect", "--shape", "cyl")
    assert lost("a.cod") == {"normalisation", "wrapping", "quantiles for anomalies"}
    assert lost("a.csv") - lost("a.cod") == {"lattice", "labels"}
    assert lost("a.npy") - lost("a.csv") == {"size", "column names"}
    som("map", "import", "iris", "a.cod")
    assert lost("b.cod") == set()


def test_a_map_file_of_format_1_still_opens(som):
    shown = som.json("map", "import", "old", ROOT / "tests/data/format1.som")
    assert (shown["clusters"]["count"], shown["labels"]["class_count"]) == (2, 3)
    placed = som.csv("project", "old", IRIS)
    assert placed["distance"].mean() == pytest.approx(shown["quantization_error"], rel=1e-6)
    hits = som.csv("hits", "old")
    assert [(placed["unit"] == unit).sum() for unit in hits["unit"]] == list(hits["hits"])
    assert len(som.json("map", "show", "old", "--history")["epochs"]) == 20
