"""No client takes more than its share."""

import numpy as np
import pytest
from programs import IRIS, wait_until
from wire import OpenStream, call, code_of, connect, encode, path_of

ONE_ROW = encode(
    "StreamProject", map="iris", rows={"packed": {"column_count": 4, "values": [5, 3, 1, 0]}}
)


def part(data, **fields):
    return encode("CreateDataset", name="rows", rows={"file": {"data": data, **fields}, "more": 1})


@pytest.fixture
def serve(som, server):
    def with_flags(*flags):
        server.on_port(*flags)
        som.env["SOM_SERVER"] = server.address
        # So that a client that does not read soon holds the server up.
        return connect(server.address, [("grpc.http2.bdp_probe", 0)])

    som("train", IRIS)
    return with_flags


def test_streams_are_limited_apart_from_unary_calls(serve):
    channel = serve("--max-calls", 2)
    streams = [OpenStream(channel, "StreamProject", ONE_ROW) for _ in range(2)]
    assert all(next(stream.call) for stream in streams)
    refusal = OpenStream(channel, "StreamProject", ONE_ROW).outcome()
    assert refusal.startswith("RESOURCE_EXHAUSTED: the server has 2 streams open")
    assert code_of(channel, path_of("Project"), [ONE_ROW]) == "OK"
    for stream in streams:
        stream.call.cancel()
        stream.send(None)
    wait_until(lambda: code_of(channel, path_of("StreamProject"), [ONE_ROW]) == "OK")


def test_a_stalled_upload_is_cut_off_but_a_quiet_projection_is_not(serve, server):
    channel = serve("--stall-timeout", 0.2)
    blobs = server.blobs()
    quiet = OpenStream(channel, "StreamProject", ONE_ROW)
    answer = next(quiet.call)
    megabyte = b"1\n" * (1 << 19)
    stalled = OpenStream(channel, "CreateDataset", part(b"x\n", name="a"), *[part(megabyte)] * 5)
    assert stalled.outcome().startswith("DEADLINE_EXCEEDED: the client sent or read too slowly")
    wait_until(lambda: server.blobs() == blobs)
    quiet.send(ONE_ROW, None)
    assert list(quiet.call) == [answer]


def test_a_trickle_does_not_keep_an_upload_open(serve, server):
    upload = OpenStream(serve("--stall-timeout", 0.2), "CreateDataset", part(b"x\n", name="a"))
    crumb = encode("CreateDataset", rows={"file": {}, "more": True})
    wait_until(lambda: upload.send(crumb) or server.log(code="DEADLINE_EXCEEDED"))
    assert upload.outcome().startswith("DEADLINE_EXCEEDED")


@pytest.mark.parametrize("method", ["StreamProject", "Project"])
def test_a_client_that_does_not_read_is_cut_off(serve, server, method):
    channel = serve("--stall-timeout", 0.2)
    rows = {"packed": {"column_count": 4, "float32": np.ones((40_000, 4), np.float32).tobytes()}}
    deaf = OpenStream(channel, method, encode(method, map="iris", rows=rows), None)
    wait_until(lambda: server.log(code="DEADLINE_EXCEEDED"))
    assert not deaf.outcome().startswith("OK")


def test_uploads_and_messages_are_limited(som, serve):
    channel = serve("--max-upload", "2MiB")
    rows = np.ones((140_000, 4), np.float32)
    assert "--max-upload of 2 MiB" in som.error("dataset", "add", "big", som.write("a.npy", rows))
    som("dataset", "add", "small", som.write("a.npy", rows[:120_000]))
    done, _ = call(channel, path_of("GetMap"), [encode("GetMap", name="x" * (4 << 20))])
    assert done.code().name == "RESOURCE_EXHAUSTED"


def test_a_call_past_the_memory_budget_is_refused_and_gives_its_memory_back(som, serve):
    serve("--memory-limit", "16MiB")
    line = ",".join("1" * 20) + "\n"
    big, small = som.write("big.csv", line * 400_000), som.write("small.csv", line * 20_000)
    for attempt in range(3):
        message = som.error("dataset", "add", "big", big)
        assert "of the 14 MiB that the server's --memory-limit" in message
        som("dataset", "add", f"small{attempt}", small)


def test_maps_that_were_used_give_way_to_other_calls(som, serve):
    random = np.random.default_rng(0)
    som.write("codebook.npy", random.random((2500, 300), np.float32))
    som.write("rows.npy", random.random((10, 300), np.float32))
    names = [f"map{number}" for number in range(10)]
    for name in names:
        som("map", "import", name, "codebook.npy", "--size", "50x50")
    serve("--memory-limit", "48MiB")
    assert len({som("project", name, "rows.npy") for name in names * 2}) == 1
    som("dataset", "add", "rows", som.write("rows.csv", (",".join("1" * 20) + "\n") * 60_000))
