"""Starting, stopping, and what an operator sees."""

import http.client
import os
import resource

import pytest
from programs import ENDLESS, IRIS, PATIENCE, Som, somd, wait_until
from wire import OpenStream, call, code_of, connect, encode, path_of

FIRST_PART = encode(
    "CreateDataset", name="late", rows={"file": {"name": "a.csv", "data": b"x\n1\n"}, "more": True}
)
LAST_PART = encode("CreateDataset", rows={"file": {"data": b"2\n"}})


def scrape(address):
    connection = http.client.HTTPConnection(address, timeout=PATIENCE)
    connection.request("GET", "/metrics")
    lines = connection.getresponse().read().decode().splitlines()
    pairs = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    return {name: float(value) for name, value in pairs}


def test_running_out_of_memory_fails_the_job_and_not_the_server(som, server):
    limit = (700 << 20, 700 << 20)
    server.restart(
        "--threads", "1", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, limit)
    )
    som.write("wide.csv", "\n".join(",".join([str(i)] * 64) for i in range(3)))
    assert "RESOURCE_EXHAUSTED" in som.error("train", "wide.csv", "--size", "2000x2000")
    som("train", IRIS)


def test_a_proxy_does_not_capture_a_loopback_port(som, server):
    server.on_port()
    som.env["http_proxy"] = f"http://{server.address}"  # Ours, and no proxy: using it would fail.
    assert som.json("status", "--server", server.address)["process_id"] == server.process.pid


@pytest.mark.parametrize("flag", ["--listen", "--health-listen", "--metrics-listen"])
def test_a_port_in_use_is_refused(server, folder, flag):
    server.on_port()
    done = somd("--data-dir", folder / "other", "--listen", "127.0.0.1:0", flag, server.address)
    assert done.returncode == 1
    assert f"in use or not valid, so choose another {flag}" in done.stderr


def test_a_socket_in_use_is_not_taken_over(som, server, folder):
    assert "in use" in somd("--data-dir", folder / "other", "--listen", server.address).stderr
    assert som.json("status")["process_id"] == server.process.pid


def test_the_environment_sets_what_flags_do_not(server):
    env = {"SOMD_THREADS": "3", "SOMD_MEMORY_LIMIT": "2GiB", "SOMD_INSECURE": "0"}
    facts = server.on_port("--threads", 5, env=os.environ | env)
    assert (facts["threads"], facts["memory_limit"]) == (5, 2 << 30)
    for variable, value in [("THREADS", "many"), ("MEMORY_LIMIT", "2"), ("STALL_TIMEOUT", "nan")]:
        done = somd("--data-dir", server.data, **{"SOMD_" + variable: value})
        assert done.returncode == 2
        assert variable.lower().replace("_", "-") in done.stderr
