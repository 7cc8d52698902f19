import resource
import subprocess

from programs import BIN, IRIS, PATIENCE


def refusal(listen, data_dir):
    command = [BIN / "somd", "--listen", listen, "--data-dir", data_dir]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 1
    return done.stderr


def test_running_out_of_memory_fails_the_job_and_not_the_server(som, server):
    limit = (700 << 20, 700 << 20)
    server.restart(
        "--threads", "1", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, limit)
    )
    som.write("wide.csv", "\n".join(",".join([str(i)] * 64) for i in range(3)))
    assert "RESOURCE_EXHAUSTED" in som.error("train", "wide.csv", "--size", "2000x2000")
    som("train", IRIS)


def test_a_proxy_does_not_capture_a_loopback_port(som, server):
    server.address = "127.0.0.1:0"
    server.restart(stderr=subprocess.PIPE)
    address = server.process.stderr.readline().split()[-1]
    som.env["http_proxy"] = f"http://{address}"  # Ours, and no proxy: using it would fail.
    assert som.json("status", "--server", address)["process_id"] == server.process.pid
    assert "in use" in refusal(address, som.folder / "other")
