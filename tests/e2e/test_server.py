import contextlib
import resource
import sqlite3
import subprocess

import pytest
from programs import BIN, ENDLESS, IRIS, PATIENCE


def refusal(listen, data_dir):
    command = [BIN / "somd", "--listen", listen, "--data-dir", data_dir]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 1
    return done.stderr


@pytest.mark.parametrize("clean", [True, False], ids=["SIGTERM", "SIGKILL"])
def test_everything_survives_a_restart(som, server, clean):
    som("train", IRIS)
    som("map", "tag", "iris", "prod")
    som("map", "export", "iris", "-o", "start.cod")
    going_on = (IRIS, "--init-from", "start.cod", "--phase", "2:1:1")
    som("train", *going_on, "--map", "undisturbed")
    before = som("project", "iris@prod", IRIS), som("dataset", "ls"), som("map", "ls")
    running = som.detach(IRIS, *ENDLESS)
    queued = som.detach(*going_on, "--map", "disturbed")
    som.wait_for_running_job()
    if clean:
        server.process.terminate()
        assert server.process.wait(PATIENCE) == 0
    server.restart()

    assert (som("project", "iris@prod", IRIS), som("dataset", "ls"), som("map", "ls")) == before
    som.wait_for_running_job()
    som("job", "cancel", running)
    som("job", "watch", queued)
    assert (som.codebook("disturbed") == som.codebook("undisturbed")).all()


def test_a_damaged_blob_fails_only_its_own_resource(som, server):
    som("dataset", "add", "iris", IRIS)
    [blob] = server.blobs()
    som("train", "iris")
    server.kill()
    content = bytearray(blob.read_bytes())
    content[len(content) // 2] ^= 1
    blob.write_bytes(content)
    server.start()
    message = som.error("quality", "iris", "iris")
    assert "DATA_LOSS" in message
    assert 'dataset "iris"' in message
    som("quality", "iris", IRIS)


def test_running_out_of_memory_fails_the_job_and_not_the_server(som, server):
    limit = (700 << 20, 700 << 20)
    server.restart(
        "--threads", "1", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, limit)
    )
    som.write("wide.csv", "\n".join(",".join([str(i)] * 64) for i in range(3)))
    assert "RESOURCE_EXHAUSTED" in som.error("train", "wide.csv", "--size", "2000x2000")
    som("train", IRIS)


def test_a_second_server_on_the_folder_is_refused(som, server, folder):
    assert "another somd" in refusal(f"unix:{folder}/other", server.data)
    som("status")


def test_a_newer_folder_is_refused_untouched(server):
    server.kill()
    with contextlib.closing(sqlite3.connect(server.data / "catalog.db")) as catalog:
        catalog.execute("PRAGMA user_version = 2")
    before = (server.data / "catalog.db").read_bytes()
    assert "format 2" in refusal(server.address, server.data)
    assert (server.data / "catalog.db").read_bytes() == before


def test_a_proxy_does_not_capture_a_loopback_port(som, server):
    server.address = "127.0.0.1:0"
    server.restart(stderr=subprocess.PIPE)
    address = server.process.stderr.readline().split()[-1]
    som.env["http_proxy"] = f"http://{address}"  # Ours, and no proxy: using it would fail.
    assert som.json("status", "--server", address)["process_id"] == server.process.pid
    assert "in use" in refusal(address, som.folder / "other")
