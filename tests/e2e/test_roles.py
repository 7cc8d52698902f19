"""Which columns become features and classes, and that the summary says so truly."""

import numpy as np
import pytest
from programs import IRIS

BIRDS = "study,Ring Number,species,bill,mass\n" + "".join(
    f"s{i % 2},{7 * i % 11},{'ab'[i // 6]},{i // 6 + i % 3 / 10},{i // 6 * 9 + i % 4}\n"
    for i in range(12)
)


def summary(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def features(som, name):
    """Those of the summary, which must be those of the map itself."""
    real = [column["name"] for column in som.json("map", "show", name, "--columns")["columns"]]
    told = som.json("map", "show", name)["columns"]
    assert [column["name"] for column in told["first"] if column["role"] == "ROLE_FEATURE"] == real
    assert told["feature_count"] == len(real)
    return real


def with_column(name, values):
    return f"x,{name}\n" + "".join(f"{i * i % 7}.5,{value}\n" for i, value in enumerate(values))


@pytest.mark.parametrize(
    ("name", "values", "is_feature"),
    [
        ("id", [1, 2, 3], False),
        ("n", range(6), False),
        ("n", range(1, 7), False),
        ("Sample Number", [4, 4, 9, "NA", 2], False),
        ("PassengerId", [40, 17, 93], False),
        ("zip", ["01067", "25673", "01067"], False),
        ("n", range(1_700_000_000, 1_700_000_360, 60), False),
        ("time_ms", range(10, 70, 10), False),
        ("ts", [1_700_000_060_000, 1_700_000_000_000, 1_700_000_060_000], False),
        ("reaction time", [310, 280, 455, 390, 512], True),
        ("revenue", [1_700_000_060, 1_200_000_000, 1_900_000_000], True),
        ("n", ["01.5", "02", "10"], True),
        ("n", [1, 2, 3], True),
        ("n", [1, 2, 3, 4, 6, 5], True),
        ("year", range(2001, 2007), True),
        ("acid", [4, 4, 9], True),
        ("mach_number", [1, 1.5, 2], True),
    ],
)
def test_running_numbers_are_no_features(som, name, values, is_feature):
    printed = som("train", som.write("rows.csv", with_column(name, values)))
    assert features(som, "rows") == (["x", name] if is_feature else ["x"])
    assert (f'without --feature: "{name}"' in printed) != is_feature


def test_the_only_numbers_stay_a_feature(som):
    som("train", som.write("rows.csv", "id,kind\n1,a\n2,a\n3,b\n4,b\n5,b\n"))
    assert features(som, "rows") == ["id"]


def test_a_count_may_go_on_through_several_files(som):
    for name, first in [("a.csv", 1), ("b.csv", 7)]:
        rows = "".join(f"r{n},{n},{n % 4}.5\n" for n in range(first, first + 6))
        som.write(name, "name,n,x\n" + rows)
    assert som.json("dataset", "add", "rows", "a.csv", "b.csv")["columns"]["feature_count"] == 1


@pytest.mark.parametrize("source", ["rows.csv", "rows"])
def test_a_running_number_can_be_asked_for_and_is_then_matched(som, source):
    som("dataset", "add", "rows", som.write("rows.csv", with_column("id", range(9))))
    trained = som.json("train", source, "--feature", "id")
    assert features(som, "rows") == ["x", "id"]
    assert trained["notes"] == []
    error = som.json("quality", "rows", source)["quantization_error"]
    assert error == pytest.approx(trained["quantization_error"])
    som("train", source, "--init-from", "rows")
    assert features(som, "rows") == ["x", "id"]
    som("quantize", "rows", "rows.csv", "-o", "out.npy")
    assert np.load(som.folder / "out.npy").shape == (9, 2)


def test_a_codebook_keeps_every_column(som):
    som("map", "import", "m", som.write("m.csv", with_column("id", range(6))), "--size", "2x3")
    assert features(som, "m") == ["x", "id"]


@pytest.mark.parametrize(
    "command", ["train --init-from birds", "quality birds", "project birds", "fill birds"]
)
def test_a_role_may_not_contradict_the_map(som, command):
    som("train", som.write("birds.csv", BIRDS))
    for option in ["--ignore", "--label", "--id", "--weight"]:
        message = som.error(*command.split(), "birds.csv", option, "mass")
        assert f'"mass" is a feature of the map; leave out {option}' in message
    message = som.error(*command.split(), "birds.csv", "--feature", "Ring Number")
    assert '"Ring Number" is not a feature of the map' in message


def test_a_further_revision_is_described_as_it_is(som):
    som("train", IRIS, "--ignore", "sepal_width", "--normalize", "range")
    lines = IRIS.read_text().splitlines()
    som.write("turned.csv", "".join(",".join(line.split(",")[::-1]) + "\n" for line in lines))
    for algorithm in ["batch", "lvq"]:
        flags = ("--map", "iris", "--init-from", "iris", "--algorithm", algorithm)
        printed = summary(som("train", "turned.csv", *flags))
        assert features(som, "iris") == ["sepal_length", "petal_length", "petal_width"]
        assert "ignored sepal_width" in printed
        assert "normalisation range" in printed


def test_a_further_revision_keeps_the_class_column_unless_told(som):
    som("train", som.write("birds.csv", BIRDS), "--label", "species")

    def classes(*flags):
        labels = som.json("train", "birds.csv", "--init-from", "birds@1", *flags)["labels"]
        return labels["column"], labels["first_classes"]

    assert classes() == ("species", ["a", "b"])
    assert classes("--label", "study") == classes("--ignore", "species") == ("study", ["s0", "s1"])
    lvq = ("--init-from", "birds@1", "--algorithm", "lvq", "--label", "study")
    assert "no row has one of the map's classes" in som.error("train", "birds.csv", *lvq)


def test_the_class_column_is_named(som):
    printed = summary(som("train", som.write("birds.csv", BIRDS)))
    assert "classes from species" in printed
    printed = summary(som("train", "birds.csv", "--label", "study,species"))
    assert "classes from study (--label picks another column)" in printed
    assert "classes from species" in summary(som("train", IRIS))
    note = "no row's label is among the map's classes"
    assert note in som("quality", "birds", "birds.csv", "--label", "species")
    assert note not in som("quality", "birds", "birds.csv")


def test_a_code_is_a_feature_on_request(som):
    rows = som.write("rows.csv", with_column("hour", ["07", "12", "09"]))
    trained = som.json("train", rows, "--feature", "hour")
    assert features(som, "rows") == ["x", "hour"]
    error = som.json("quality", "rows", rows)["quantization_error"]
    assert error == pytest.approx(trained["quantization_error"])


def test_labelling_keeps_the_class_column(som):
    rows = som.write("birds.csv", BIRDS)
    trained = som.json("train", rows)["labels"]
    assert trained["column"] == "species"
    assert som.json("label", "birds", rows)["labels"] == trained
    assert som.json("label", "birds", rows, "--label", "study")["labels"]["column"] == "study"


CUSTOMERS = "x,Kunde,y,w\n" + "".join(
    f"{i * i % 7}.5,{i * 7 + 3:05},{i % 5},{i % 3 * 4 + 1}\n" for i in range(20)
)


def test_a_map_remembers_its_id_column(som):
    rows = som.write("rows.csv", CUSTOMERS)
    som("train", rows, "--id", "Kunde")
    for command in ["project", "fill"]:
        printed = som(command, "rows", rows)
        assert "00003," in printed
        assert printed == som(command, "rows", rows, "--id", "Kunde")
    assert "Kunde" not in som("project", "rows", rows, "--ignore", "Kunde")
    som("report", "rows", rows, "-o", "found.html")
    som("report", "rows", rows, "--id", "Kunde", "-o", "named.html")
    assert (som.folder / "found.html").read_text() == (som.folder / "named.html").read_text()


def test_training_goes_on_with_the_maps_weights(som):
    rows = som.write("rows.csv", CUSTOMERS)
    som("train", rows, "--weight", "w")

    def error(*options):
        return som.json("train", rows, "--init-from", "rows@1", *options)["quantization_error"]

    assert error() == error("--weight", "w") != error("--ignore", "w")
    assert som.json("job", "show", "2")["roles"]["weight"] == "w"  # It would outlast the map.


def test_training_and_quality_take_several_files(som):
    files = som.write("a.csv", CUSTOMERS), som.write("b.csv", CUSTOMERS)
    assert int(som.json("train", *files)["rows"]) == 40
    assert int(som.json("quality", "a", *files)["rows"]) == 40


def test_quality_counts_unseen_categories(som):
    som("train", som.write("rows.csv", with_column("k", "ababab")), "--one-hot", "k")
    printed = som("quality", "rows", som.write("new.csv", with_column("k", "ABcc")))
    assert 'has not seen, such as "c", in 2 of 4 rows' in printed
