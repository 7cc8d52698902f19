"""Users' files through the real programs: gzip, standard input, several files and categories."""

import gzip

import numpy as np
import pytest
from programs import IRIS

SHOPS = "size,town\n1,Ely\n2,Rye\n3,Ely\n4,St Ives\n5.5,Rye\n6,St Ives\n"


def digest(som, name, *args, **options):
    som("dataset", "add", name, *args, **options)
    return som.json("dataset", "show", name)["digest"]


def test_gzip_and_standard_input_give_the_plain_files_dataset(som):
    text = IRIS.read_bytes()
    (som.folder / "a.csv.gz").write_bytes(gzip.compress(text[:999]) + gzip.compress(text[999:]))
    plain = digest(som, "plain", IRIS)
    assert digest(som, "packed", "a.csv.gz") == plain
    assert digest(som, "piped", "-", stdin=text.decode()) == plain


def test_bad_gzip_is_refused(som):
    packed = gzip.compress(IRIS.read_bytes())
    for content, cause in [
        (packed[:-9], "cut short"),
        (packed[:-8] + bytes(8), "damaged"),
        (gzip.compress(b"0\n" * (1 << 20)) * 200, "limit of 256 MiB"),
    ]:
        (som.folder / "a.gz").write_bytes(content)
        assert cause in som.error("dataset", "add", "rows", "a.gz")


@pytest.mark.parametrize("order", "CF")
def test_npy_of_every_numeric_type(som, order):
    for index, kind in enumerate(["?", "i1", ">u2", "<i4", ">i8", "f2", ">f4", "f8", "g"]):
        rows = np.array([[0, 1, 5], [7, 0, 100]], dtype=kind, order=order)
        som("dataset", "add", f"d{index}", som.write("in.npy", rows))
        som("dataset", "export", f"d{index}", "-o", "out.npy")
        np.testing.assert_array_equal(np.load(som.folder / "out.npy"), rows)


def test_several_files_are_joined_by_name_and_recorded(som):
    files = som.write("a.csv", "x,y\n1,2\n3,4\n"), som.write("b.csv", "y;x\n6,5;5\n")
    som("dataset", "add", "rows", *files, "--label", "file")
    assert som("dataset", "export", "rows") == "x,y,file\n1,2,a.csv\n3,4,a.csv\n5,6.5,b.csv\n"
    assert som.json("train", "rows")["labels"]["column"] == "file"


def test_adding_a_dataset_says_what_is_no_feature(som):
    som.write("a.csv", "Sample Number,x\n7,0.5\n3,1\n")
    (note,) = som.json("dataset", "add", "rows", "a.csv")["notes"]
    assert 'without --feature: "Sample Number"' in note


@pytest.mark.parametrize("source", ["shops.csv", "shops"])
def test_a_map_keeps_its_categories(som, source):
    som("dataset", "add", "shops", som.write("shops.csv", SHOPS))
    trained = som.json("train", source, "--one-hot", "town", "--size", "2x3")
    columns = som.json("map", "show", "shops", "--columns")["columns"]
    assert [column["name"] for column in columns] == [
        "size",
        "town=Ely",
        "town=Rye",
        "town=St Ives",
    ]
    error = som.json("quality", "shops", source)["quantization_error"]
    assert error == pytest.approx(trained["quantization_error"])

    som.write("new.csv", "town,size\nSt Ives,4\nLooe,2\n,3\n")
    som.write("same.npy", np.array([[4, 0, 0, 1], [2, 0, 0, 0], [3, np.nan, np.nan, np.nan]]))
    found, wanted = (som.csv("project", "shops", name) for name in ["new.csv", "same.npy"])
    np.testing.assert_array_equal(found["distance"], wanted["distance"])
    som("train", "new.csv", "--map", "shops", "--init-from", "shops")


@pytest.mark.parametrize(("last", "role"), [("last", "ROLE_ID"), ("row-7", "ROLE_LABEL")])
def test_ids_are_distinct_across_blocks_of_work_or_no_ids(som, last, role):
    text = "name,x\n" + "".join(f"row-{i},0.5\n" for i in range(90_000)) + f"{last},1\n"
    added = som.json("dataset", "add", "rows", som.write("rows.csv", text))
    assert added["columns"]["first"][0]["role"] == role
    assert som("dataset", "export", "rows") == text
