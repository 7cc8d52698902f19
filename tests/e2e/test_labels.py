import csv
import io
from collections import Counter

import numpy as np
import pytest
from programs import IRIS

SPECIES = np.loadtxt(IRIS, str, delimiter=",", skiprows=1, usecols=4)


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def labels_of(som, name):
    found = {}
    for line in table(som("map", "label", name)):
        found.setdefault(int(line["unit"]), []).append(line["label"])
    return found


@pytest.fixture
def votes(som):
    """The species of the rows that each unit of the iris map wins."""
    som("train", IRIS, "--label", "species")
    counts = {}
    for unit, species in zip(som.csv("project", "iris", IRIS)["unit"], SPECIES, strict=True):
        counts.setdefault(int(unit), Counter())[species] += 1
    return counts


def test_training_calibrates_by_vote_and_projection_classifies(som, votes):
    assert labels_of(som, "iris") == {u: [c.most_common(1)[0][0]] for u, c in votes.items()}
    for line in table(som("project", "iris", IRIS, "--shares")):
        counts = votes[int(line["unit"])]
        assert (line["label"], line["borrowed_from"]) == (counts.most_common(1)[0][0], "")
        assert int(line["support"]) == counts.total()
        assert line["share"] == line["share_" + line["label"]]
        for species in set(SPECIES):
            assert float(line["share_" + species]) == counts[species] / counts.total()


def test_a_unit_without_a_label_borrows_the_nearest_and_says_so(som, votes):
    units = som.codebook("iris", "--normalized")
    lines = table(som("project", "iris", som.write("units.npy", som.codebook("iris"))))
    empty = set(range(len(units))) - set(votes)
    assert empty
    for unit in empty:
        lender = min(votes, key=lambda other: np.linalg.norm(units[other] - units[unit]))
        assert (lines[unit]["borrowed_from"], lines[unit]["support"]) == (str(lender), "0")
        assert lines[unit]["label"] == lines[lender]["label"]


def test_quality_gives_the_accuracy_and_the_confusion_matrix(som, votes, iris):
    predicted = np.array([line["label"] for line in table(som("project", "iris", IRIS))])
    quality = som.json("quality", "iris", IRIS)
    classes = sorted(set(SPECIES))
    assert 0.9 < quality["accuracy"] == (predicted == SPECIES).mean()
    assert quality["accuracy"] == som.json("map", "show", "iris")["labels"]["purity"]
    assert quality["score"]["classes"] == classes
    assert [list(map(int, row["predicted"])) for row in quality["score"]["confusion"]] == [
        [((a == SPECIES) & (predicted == b)).sum() for b in classes] for a in classes
    ]
    assert "true \\ predicted" in som("quality", "iris", IRIS)
    assert "accuracy" not in som.json("quality", "iris", som.write("bare.npy", iris))


def test_a_numeric_class_column_is_found_again_by_its_name(som):
    som.write("digits.csv", "x,digit\n0,1.0\n1,1.0\n10,2.0\n11,2.0\n")
    som("train", "digits.csv", "--label", "digit", "--size", "1x4")
    assert som.json("quality", "digits", "digits.csv")["accuracy"] == 1


def test_labelling_makes_a_revision_that_keeps_the_record_of_training(som, votes):
    som("map", "tag", "iris", "prod")
    revised = som.json("label", "iris", IRIS, "--mode", "freq")
    assert (revised["revision"], revised["tags"]) == (2, [])
    expected = {u: [f"{name}({n})" for name, n in c.most_common()] for u, c in votes.items()}
    assert labels_of(som, "iris") == expected
    assert som("project", "iris", IRIS) == som("project", "iris@1", IRIS)
    assert som("hits", "iris") == som("hits", "iris@1")
    assert som("map", "show", "iris", "--history") == som("map", "show", "iris@1", "--history")
    som("label", "iris", IRIS, "--mode", "add1", "--append")
    assert labels_of(som, "iris") == {u: expected[u] + list(c) for u, c in votes.items()}


def test_units_are_edited_and_their_labels_go_through_a_cod_file(som, votes):
    som("map", "label", "iris", "clear")
    assert som("project", "iris", IRIS).startswith("unit,row,col,distance\n")
    som("map", "label", "iris", "add", "a", "b", "--units", "1,11-12")
    som("map", "label", "iris", "replace", "c", "--units", "12")
    som("map", "label", "iris", "prune")
    som("map", "export", "iris", "-o", "iris.cod")
    som("map", "import", "copy", "iris.cod")
    assert labels_of(som, "copy") == {1: ["a", "b"], 11: ["a", "b"], 12: ["c"]}
    assert "there is no unit 66" in som.error("map", "label", "iris", "clear", "--units", "66")
    assert "3,10-19" in som.error("map", "label", "iris", "clear", "--units", "-1")


def test_rows_are_edited_and_labelled_as_new_datasets(som, votes):
    som("dataset", "label", IRIS, "replace", "Se", "--rows", "0-49", "--as", "short")
    assert [line["species"] for line in table(som("dataset", "export", "short"))] == [
        *["Se"] * 50,
        *SPECIES[50:],
    ]
    som("label", "iris", "short", "--to-rows", "both")
    assert [line["map_label"] for line in table(som("dataset", "export", "both"))] == [
        line["label"] for line in table(som("project", "iris", IRIS))
    ]
    assert "ALREADY_EXISTS" in som.error("dataset", "label", "short", "clear", "--as", "both")


def test_labels_stay_text_in_a_spreadsheet_and_on_a_terminal(som, votes):
    som("map", "label", "iris", "replace", "--", "=1+1", 'a,"b"', "-1", "\x1b[2J")
    assert labels_of(som, "iris")[0] == ["'=1+1", 'a,"b"', "-1", "\x1b[2J"]
    assert "\x1b" not in som.on_terminal("map", "label", "iris")


def test_rows_or_maps_without_labels_are_refused(som, iris):
    som("train", som.write("bare.npy", iris))
    assert "--label" in som.error("label", "bare", "bare.npy")
    assert "--label" in som.error("hits", "bare", "bare.npy", "--mode", "class")
    assert "som label" in som.error("label", "bare", "bare.npy", "--to-rows", "new")
    assert "som label" in som.error("project", "bare", "bare.npy", "--shares")
    assert len(som.json("map", "ls", "bare")["maps"]) == 1


def test_long_labels_and_many_classes_fit_their_messages(som):
    names = [f"{i:03}" + "x" * 900 for i in range(300)]
    rows = "".join(f"{i % 300},{names[i % 300]}\n" for i in range(6000))
    som("dataset", "add", "rows", som.write("rows.csv", "x,kind\n" + rows), "--label", "kind")
    som(
        "map",
        "import",
        "line",
        som.write("units.npy", np.arange(300.0)[:, None]),
        "--size",
        "1x300",
    )
    som("label", "line", "rows", "--mode", "add")
    assert labels_of(som, "line") == {unit: [name] * 20 for unit, name in enumerate(names)}
    assert [line["label"] for line in table(som("project", "line", "rows"))] == names * 20
    assert som.json("quality", "line", "rows")["accuracy"] == 1
