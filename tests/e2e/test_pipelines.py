"""`som project` gives people their own table back, in any format, and while it arrives."""

import collections
import csv
import gzip
import io
import json
import os
import re
import signal
from pathlib import Path

import numpy as np
import pytest
from programs import IRIS, PATIENCE, wait_until

TABLE = 'id,x,note,y,unit\n007,1.50,"a, ""b""\nc",2,kg\n008,NA,=1+1,,-3\n1e3,+3,Zoë,-4e0,NA\n'


def cells(text):
    return list(csv.reader(io.StringIO(text)))


@pytest.fixture
def som(som):
    """With the map `plane`, whose units are (0, 0), (1, 2) and (3, -4)."""
    som("map", "import", "plane", som.write("units.csv", "x,y\n0,0\n1,2\n3,-4\n"), "--size", "1x3")
    som.write("table.csv", TABLE)
    return som


def test_ids_are_kept(som):
    assert som("project", "plane", "table.csv").splitlines() == [
        "id,unit,row,col,distance",
        "007,1,0,1,0.5",
        "008,,,,",
        "1e3,2,0,2,0",
    ]


def test_the_table_comes_back_cell_for_cell_but_without_formulas(som):
    back = cells(som("project", "plane", "table.csv", "--keep-all"))
    assert [row[:5] for row in back] == cells(TABLE.replace("=1+1", "'=1+1"))
    assert [row[5] for row in back] == ["som_unit", "1", "", "2"]
    some = cells(som("project", "plane", "table.csv", "--keep", "y", "--keep", 2))
    assert some[0][:4] == ["id", "y", "x", "unit"]
    assert "--keep" in som.error("project", "plane", "table.csv", "--keep", "z")


@pytest.mark.parametrize("encoding", ["UTF-8", "latin1", "UTF-16"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_european_file_gives_the_clean_files_result(som, encoding, pack):
    saved = "name;x;y;depth\r\nZoë;1,50;-2,5;0,10\r\n"
    (som.folder / "saved.csv").write_bytes(pack(saved.encode(encoding)))
    som.write("clean.csv", "name,x,y,depth\nZoë,1.50,-2.5,0.10\n")
    answer = som("project", "plane", "saved.csv", "--keep-all", "--encoding", encoding)
    assert answer == som("project", "plane", "clean.csv", "--keep-all")


def test_a_stored_dataset_has_its_columns_too(som):
    som("train", IRIS)
    som("dataset", "add", "flowers", IRIS)
    stored, read = (cells(som("project", "iris", rows, "--keep-all")) for rows in ("flowers", IRIS))
    assert [row[:5] for row in read] == cells(IRIS.read_text())
    assert [row[4:] for row in stored] == [row[4:] for row in read]
    assert [float(row[0]) for row in stored[1:]] == [float(row[0]) for row in read[1:]]


def test_several_files_name_each_rows_file(som):
    som.write("a.csv", "x,y,who\n0,0,Al\n")
    som.write("b.csv", "who;y;x\nBo;2;1\n")
    assert som("project", "plane", "a.csv", "b.csv", "--keep-all").splitlines() == [
        "file,x,y,who,unit,row,col,distance",
        "a.csv,0,0,Al,0,0,0,0",
        "b.csv,1,2,Bo,1,0,1,0",
    ]
    som.write("c.npy", np.array([[3.0, -4.0]]))
    assert som("project", "plane", "a.csv", "c.npy").splitlines()[2] == "c.npy,2,0,2,0"


def test_json_lines(som):
    som("project", "plane", "table.csv", "--keep-all", "-o", "out.jsonl")
    rows = [json.loads(line) for line in (som.folder / "out.jsonl").read_text().splitlines()]
    assert list(rows[0]) == ["id", "x", "note", "y", "unit", "som_unit", "row", "col", "distance"]
    assert [list(row.values()) for row in rows] == [
        ["007", 1.5, 'a, "b"\nc', 2, "kg", 1, 0, 1, 0.5],
        ["008", None, "=1+1", None, -3, None, None, None, None],
        ["1e3", 3, "Zoë", -4, None, 2, 0, 2, 0],
    ]


def test_arrays_and_esom_files(som):
    som("project", "plane", "table.csv", "-o", "out.npy")
    expected = [[1, 0, 1, 0.5], [np.nan] * 4, [2, 0, 2, 0]]
    np.testing.assert_array_equal(np.load(som.folder / "out.npy"), expected)
    assert "csv" in som.error("project", "plane", "table.csv", "--keep-all", "-o", "out.npy")
    bm = som("project", "plane", "table.csv", "--output-format", "bm")
    assert [line.strip("%").split() for line in bm.splitlines()] == [
        ["1", "3"],
        ["2"],
        ["0", "0", "1"],
        ["2", "0", "2"],
    ]

    som("train", IRIS, "--size", "5x4")
    som("umatrix", "iris", "-o", "u.npy")
    whole = np.load(som.folder / "u.npy")
    np.testing.assert_array_equal(whole, np.array(cells(som("umatrix", "iris")), float))
    som("umatrix", "iris", "-o", "u.umx")
    np.testing.assert_allclose(np.loadtxt(som.folder / "u.umx", comments="%"), whole[::2, ::2])
    assert ".jsonl" in som.error("project", "iris", IRIS, "-o", "out.xlsx")


@pytest.mark.parametrize("rows", [1, 3, 300])
def test_a_repeated_header_is_skipped(som, rows):
    header, body = "id,x,y\n", "a,1,2\n" * rows
    clean = som("project", "plane", som.write("clean.csv", header + body * 2))
    with som.start("project", "plane", "-") as process:
        process.stdin.write(header + body)
        process.stdin.flush()
        first = process.stdout.readline()
        process.stdin.write(header + body + header)
        process.stdin.close()
        assert first + process.stdout.read() == clean
        assert process.wait(PATIENCE) == 0
    joined = som.write("joined.csv", header + body + "\ufeff" + header + body)
    assert som.json("quality", "plane", joined) == som.json("quality", "plane", "clean.csv")


def test_a_pipe_is_answered_row_by_row_and_an_error_ends_it(som):
    with som.start("project", "plane", "-") as process:

        def send(text):
            process.stdin.write(text)
            process.stdin.flush()

        send("id,x,y\n")
        send('a,1,2\n"b\n')
        assert process.stdout.readline() == "id,unit,row,col,distance\n"
        assert process.stdout.readline() == "a,1,0,1,0\n"
        send('c",0,0\n')
        assert process.stdout.readline() + process.stdout.readline() == '"b\nc",0,0,0,0\n'
        send("d,oops,1\n")
        assert process.wait(PATIENCE) == 1
        assert "stdin: line 5" in process.stderr.read()


def test_a_long_stream_takes_no_more_memory_than_a_short_one(som, server):
    def peak_after(megabytes):
        rows = f"1,2,{'z' * 995}\n" * 1000 * megabytes
        assert (
            som("project", "plane", "-", stdin="x,y,note\n" + rows).count("\n") > 1000 * megabytes
        )
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1024

    server.restart("--threads", "2")
    short = peak_after(20)
    assert peak_after(200) < short + 60


def test_a_terminal_gets_no_control_characters(som):
    som.write("rows.csv", "id,x,y\n\x1b[2J,1,2\n")
    assert "?[2J,1," in som.on_terminal("project", "plane", "rows.csv")


def test_a_search_stops_when_its_client_hangs_up(som, server):
    def ticks():
        fields = Path(f"/proc/{server.process.pid}/stat").read_text().split()
        return int(fields[13]) + int(fields[14])

    random = np.random.default_rng(0)
    som.write("units.npy", random.random((90_000, 64), np.float32))
    som("map", "import", "big", "units.npy", "--size", "300x300", "--metric", "manhattan")
    som("dataset", "add", "many", som.write("many.npy", random.random((300_000, 64), np.float32)))
    second = os.sysconf("SC_CLK_TCK")
    began = ticks()
    with som.start("quality", "big", "many") as process:
        wait_until(lambda: ticks() > began + second)
        process.send_signal(signal.SIGKILL)
    # The whole search is far more work than this.
    recent = collections.deque(maxlen=50)
    wait_until(lambda: recent.append(ticks()) or (len(recent) == 50 and recent[-1] - recent[0] < 2))
    assert ticks() < began + 10 * second
