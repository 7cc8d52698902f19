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


@pytest.mark.parametrize("name", ["TOKEN_FILE", "TLS_CERT", "TLS_KEY", "TLS_CLIENT_CA"])
def test_an_empty_variable_turns_no_protection_off(folder, name):
    flags = "--data-dir", folder / "data", "--listen", f"unix:{folder}/socket"
    done = somd(*flags, SOMD_INSECURE="1", **{"SOMD_" + name: ""})
    assert done.returncode == 2
    assert f"SOMD_{name}: it is empty" in done.stderr


def test_the_log_ties_a_job_to_its_request_and_stays_json(folder, server):
    server.on_port()
    channel = connect(server.address)
    rows = {"file": {"name": "iris.csv", "data": IRIS.read_bytes()}}
    ours = [("x-request-id", 'trace"7')]
    assert code_of(channel, path_of("CreateJob"), [encode("CreateJob", rows=rows)], ours) == "OK"
    Som(folder, SOM_SERVER=server.address)("job", "watch", 1)
    assert server.log(request='trace"7', job=1)
    assert server.log(request='trace"7', method="som.v1.JobService.CreateJob", code="OK")

    failed, _ = call(channel, path_of("GetMap"), [encode("GetMap", name="absent")])
    made_up = dict(failed.trailing_metadata())["x-request-id"]
    wait_until(lambda: server.log(request=made_up, code="NOT_FOUND"))


def test_metrics_count_calls_jobs_and_rows(folder, server):
    address = server.on_port("--metrics-listen", "127.0.0.1:0", "--memory-limit", "1GiB")["metrics"]
    som = Som(folder, SOM_SERVER=server.address)
    som("train", IRIS, "--phase", "7:2:1")
    som("project", "iris", IRIS)
    som.error("dataset", "rm", "absent")
    channel = connect(server.address)
    assert {code_of(channel, f"/made.Up/Method{i}") for i in range(3)} == {"UNIMPLEMENTED"}
    som.detach(IRIS, *ENDLESS)
    som.wait_for_running_job()
    wait_until(lambda: scrape(address)["somd_open_calls"] == 0)

    found = scrape(address)
    method = 'method="som.v1.DatasetService.DeleteDataset"'
    assert found[f'somd_calls_total{{code="NOT_FOUND",{method}}}'] == 1
    assert found[f"somd_call_duration_seconds_count{{{method}}}"] == 1
    assert found["somd_projected_rows_total"] == 150
    assert found["somd_trained_rows_total"] >= 7 * 150
    assert (found["somd_jobs_succeeded_total"], found["somd_jobs_running"]) == (1, 1)
    assert found["somd_memory_limit_bytes"] == 1 << 30
    assert found["process_resident_memory_bytes"] > 1 << 20
    assert not [name for name in found if "made" in name]


def test_sigterm_lets_an_upload_finish_but_waits_for_no_watcher(folder, server):
    listening = ("--health-listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0")
    facts = server.on_port(*listening, "--drain-timeout", 1000)
    job = Som(folder, SOM_SERVER=server.address).detach(IRIS, *ENDLESS)
    channel = connect(server.address)
    waiting = [
        OpenStream(channel, "WatchJob", encode("WatchJob", id=job), None),
        OpenStream(channel, "StreamProject"),
    ]
    upload = OpenStream(channel, "CreateDataset", FIRST_PART)
    wait_until(lambda: scrape(facts["metrics"])["somd_open_calls"] == 3)
    assert somd("--probe", "--listen", server.address).returncode == 0

    server.process.terminate()
    assert {stream.outcome() for stream in waiting} == {"UNAVAILABLE: the server is stopping"}
    assert "is stopping" in somd("--probe", "--health-listen", facts["health"]).stderr
    upload.send(LAST_PART, None)
    assert upload.outcome().startswith("OK")
    assert server.process.wait(PATIENCE) == 0
