"""Bad input gets a true status and a message that names the cause, and leaves nothing behind."""

import numpy as np
import pytest
from programs import IRIS

BAD_FILES = {
    "empty": ("", ["empty"]),
    "ragged": ("a,b\n1,2\n3\n5,6\n", ["line 3"]),
    "infinite": ("a,b\n1,2\n3,Inf\n", ["line 3", '"b"']),
    "a word among numbers": ("a,b\n1,2\n3,4\n5,oops\n7,8\n", ["line 4", '"b"', "oops"]),
}


def assert_mentions(message, *parts):
    assert [part for part in parts if part not in message] == [], message


def assert_nothing_is_stored(som, server):
    assert som.names("dataset") == som.names("map") == server.blobs() == []


@pytest.mark.parametrize("command", [["train"], ["dataset", "add", "rows"]])
@pytest.mark.parametrize("fault", BAD_FILES)
def test_a_bad_file(som, server, command, fault):
    content, causes = BAD_FILES[fault]
    message = som.error(*command, som.write("bad.csv", content))
    assert_mentions(message, "INVALID_ARGUMENT", "bad.csv", *causes)
    assert_nothing_is_stored(som, server)


@pytest.mark.parametrize(
    ("flags", "causes"),
    [
        ("--size 0x5", ["INVALID_ARGUMENT", "--size"]),
        ("--size 100000x100000", ["INVALID_ARGUMENT", "--size", "limit"]),
        ("--size 5x5 --shape toroid", ["INVALID_ARGUMENT", "even"]),
        ("--size huge", ["--size", "ROWSxCOLS"]),
        ("--lattice round", ["--lattice", "hexa|rect"]),
        ("--phase 0:2:1", ["INVALID_ARGUMENT", "--phase"]),
        ("--phase 3:2:1 --training long", ["--phase", "--training"]),
        ("--mask 1,2", ["INVALID_ARGUMENT", "mask"]),
        ("--label colour", ["INVALID_ARGUMENT", "colour", "species"]),
        ("--map a@b", ["INVALID_ARGUMENT", "a@b"]),
        ("--init-from absent", ["NOT_FOUND", "absent"]),
        ("--init-from ./absent.npy", ["NOT_FOUND", "absent.npy"]),
    ],
)
def test_a_bad_option(som, server, flags, causes):
    assert_mentions(som.error("train", IRIS, *flags.split()), *causes)
    assert_nothing_is_stored(som, server)


def test_a_job_that_fails_leaves_no_dataset(som, server):
    job = som.detach(som.write("rows.csv", "a,w\n1,1\n2,-1\n"), "--weight", "w")
    assert_mentions(som.error("job", "watch", job), "INVALID_ARGUMENT", "row 2", "weight")
    assert som.state(job) == "failed"
    assert_nothing_is_stored(som, server)
    assert "FAILED_PRECONDITION" in som.error("job", "resume", job)


def test_an_unreadable_second_file_undoes_the_upload(som, server):
    som.write("first.npy", np.ones((700_000, 1)))
    assert "absent.npy" in som.error("dataset", "add", "rows", "first.npy", "absent.npy")
    server.process.terminate()  # Waits for the call to end.
    assert server.process.wait() == 0
    assert server.blobs() == []


@pytest.mark.parametrize("command", ["project", "quality", "hits"])
def test_wrong_or_missing_columns(som, command):
    som("train", IRIS)
    som.write("three.csv", "sepal_length,sepal_width,petal_length\n1,2,3\n")
    assert_mentions(som.error(command, "iris", "three.csv"), "INVALID_ARGUMENT", "petal_width")
    som.write("five.npy", np.ones((2, 5)))
    assert_mentions(som.error(command, "iris", "five.npy"), "INVALID_ARGUMENT", "4 features", "5")


def test_unknown_and_taken_names(som):
    som("dataset", "add", "iris", IRIS)
    som("train", "iris")
    for command, cause in [
        ("train absent.csv", 'no file or dataset "absent.csv"'),
        ("project absent iris", 'no map "absent"'),
        ("umatrix iris@9", '"9"'),
        ("dataset rm absent", 'no dataset "absent"'),
        ("job show 99", "no job 99"),
    ]:
        assert_mentions(som.error(*command.split()), "NOT_FOUND", cause)
    assert "ALREADY_EXISTS" in som.error("dataset", "add", "iris", IRIS)
    assert "INVALID_ARGUMENT" in som.error("dataset", "add", "../iris", IRIS)
    assert "INVALID_ARGUMENT" in som.error("project", "iris", "iris", "-k", 0)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("rows.lrn", "% 3\n% 2\n% 9\t1\n% Key\tx\n1\t0.5\n2\t0.7\n", "gives 3 rows"),
        ("map.WTS", "% 1 2\n% 2\n0.5 1\n0.7\n", "line 4"),
        ("cells.fcs", "1,2\n3,4\n", "not an FCS file"),
        ("cells", "FCS3.1         256", "cut short"),
        ("gaps.csv", "a,b\nNA,NA\nNA,NA\n", "only missing values"),
    ],
)
def test_a_file_that_cannot_be_trained_on(som, server, name, content, cause):
    assert_mentions(som.error("train", som.write(name, content)), "INVALID_ARGUMENT", cause)
    assert_nothing_is_stored(som, server)


@pytest.mark.parametrize(("before", "meant"), [([], "train"), (["map"], "export")])
def test_an_unknown_command(som, before, meant):
    assert_mentions(som.error(*before, "trian", "x"), 'no command "trian"', meant)


def test_a_file_on_standard_output_is_not_json(som):
    som("train", IRIS)
    for command in [("map", "export", "iris"), ("fill", "iris", IRIS)]:
        assert_mentions(som.error(*command, "--json"), "--json", "-o FILE")
