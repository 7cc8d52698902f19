import resource

import numpy as np
from programs import IRIS


def test_several_files_make_one_dataset(som, server):
    som.write("a.csv", "x,name\n1000000000.5,p\n")
    som.write("b.csv", "x,name\n2,q\n")
    assert som.json("dataset", "add", "both", "a.csv", "b.csv")["rows"] == "2"
    assert som("dataset", "export", "both") == "x,name,file\n1000000000.5,p,a.csv\n2,q,b.csv\n"
    som("dataset", "rm", "both")
    assert som.names("dataset") == server.blobs() == []


def test_reading_options_reach_the_reader(som):
    (som.folder / "rows.bin").write_bytes("größe|7\n1,5|-9\n".encode("latin1"))
    som(
        *("dataset", "add", "rows", "rows.bin", "--format", "csv", "--header", "--missing", -9),
        *("--delimiter", "|", "--decimal", ",", "--encoding", "latin1"),
    )
    assert som("dataset", "export", "rows") == '"größe","7"\n1.5,\n'


def test_revisions_are_found_by_number_and_tag_and_never_renumbered(som):
    for size in ("2x2", "3x3", "4x4"):
        som("train", IRIS, "--size", size)
    som("map", "tag", "iris@1", "prod")
    som("map", "tag", "iris@2", "prod")
    assert [len(som.codebook(name)) for name in ("iris", "iris@1", "iris@prod")] == [16, 4, 9]
    assert [map["tags"] for map in som.json("map", "ls", "iris")["maps"]] == [[], ["prod"], []]
    som("map", "tag", "iris", "prod", "--remove")
    assert "NOT_FOUND" in som.error("map", "show", "iris@prod")
    som("map", "rm", "iris@3")
    assert som.json("map", "show", "iris")["revision"] == 2
    som("map", "rm", "iris")
    assert som.names("map") == []
    assert som.json("train", IRIS)["revision"] == 4


def test_an_exported_codebook_comes_back_the_same(som):
    som("train", IRIS, "--normalize", "none", "--size", "5x3", "--ignore", "species")
    for file, flags in [("a.csv", []), ("a.cod", []), ("a.npy", ["--size", "5x3"])]:
        som("map", "export", "iris", "-o", file)
        som("map", "import", "copy", file, *flags)
        assert som("project", "copy", IRIS) == som("project", "iris", IRIS)


def test_a_failed_export_leaves_the_earlier_file(som):
    som("dataset", "add", "rows", som.write("rows.npy", np.ones((10_000, 4))))
    som.write("out.csv", "precious")
    before = sorted(som.folder.iterdir())
    som.error("dataset", "export", "absent", "-o", "out.csv")
    cut_short = som.attempt(
        *("dataset", "export", "rows", "-o", "out.csv"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert cut_short.returncode != 0
    assert (som.folder / "out.csv").read_text() == "precious"
    assert sorted(som.folder.iterdir()) == before


def test_text_from_a_file_cannot_command_the_terminal(som):
    som.write("rows.csv", "a\x1b[2J,b\n1,2\n3,4\n")
    assert "a?[2J" in som("train", "rows.csv")


def test_a_file_name_need_not_be_utf8(som):
    assert som.json("train", som.write("caf\udce9.csv", "1,2\n3,4\n"))["name"] == "caf-"


def test_help_has_examples_and_needs_no_server(som, server):
    server.kill()
    assert "Examples:" in som("--help")
    assert "--lattice hexa|rect" in som("train", "--help")
    assert som("--version").startswith("som ")
    assert server.address in som.error("status")
