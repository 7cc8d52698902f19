import signal
import subprocess
import threading

import numpy as np
import pytest
import somd
from grpc import StatusCode
from programs import PATIENCE, wait_until

ENDLESS = {"size": (40, 40), "phases": [(1_000_000, 10, 1)]}


def test_a_job_is_cancelled_and_resumed(client, numbers):
    job = client.submit(numbers, **ENDLESS)
    job.cancel()
    with pytest.raises(somd.Error, match="cancelled") as raised:
        job.wait()
    assert raised.value.code == StatusCode.CANCELLED
    job.resume()
    wait_until(lambda: job.refresh() or job.state == "running")
    assert [each.id for each in client.jobs()] == [client.job(job.id).id]


def test_progress(client, numbers, capsys):
    client.train(numbers)
    assert capsys.readouterr().err == ""
    client.train(numbers, epochs=(3, 4), progress=True)
    assert "7/7" in capsys.readouterr().err
    seen = []
    client.train(numbers, epochs=(3, 4), progress=seen.append)
    assert seen[-1].progress.epochs_done == 7


def test_ctrl_c_cancels_the_job_and_leaves_nothing(client, stored, python):
    program = f"""
        import signal, numpy as np, somd
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A background run ignores it.
        somd.SOM(**{ENDLESS}).fit(np.random.default_rng(0).normal(size=(500, 3)))
    """
    fit = python(program, stderr=subprocess.PIPE)
    wait_until(lambda: client.jobs() or fit.poll() is not None)
    fit.send_signal(signal.SIGINT)
    assert fit.communicate(timeout=PATIENCE)[1].endswith("KeyboardInterrupt\n")
    assert [job.state for job in client.jobs()] == ["cancelled"]
    assert stored() == []


def test_ctrl_c_ends_an_upload(client, stored):
    def endless_rows():
        yield somd.v1.Rows(packed={"column_count": 1})
        signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
        while True:
            yield somd.v1.Rows(packed={"values": [1]})

    earlier = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        client.train(endless_rows)
    signal.signal(signal.SIGUSR1, earlier)
    assert (client.jobs(), stored()) == ([], [])


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_training_rides_out_a_restart(client, server, numbers, stop):
    options = {"size": (30, 30), "phases": [(2000, 10, 1)]}
    restarts = []

    def restart_once(job):
        if not restarts and not job.HasField("result"):
            restarts.append(threading.Timer(0.3, server.start))
            server.process.send_signal(stop)
            server.process.wait()
            restarts[0].start()

    disturbed = client.train(numbers, progress=restart_once, **options)
    restarts[0].join()
    np.testing.assert_array_equal(disturbed.codebook(), client.train(numbers, **options).codebook())
    assert len(client.jobs()) == 2


def test_an_upload_rides_out_a_restart(client, server):
    attempts = []

    def rows():
        attempts.append(len(attempts))
        yield somd.v1.Rows(packed={"column_count": 1, "values": [1]})
        yield somd.v1.Rows(packed={"values": [2]})
        if len(attempts) == 1:
            server.restart()
        yield somd.v1.Rows(packed={"values": [3]})

    client.status()
    assert client.add_dataset("rows", rows).rows == 3
    assert len(attempts) > 1


def test_patience_ends(server):
    client = somd.Client(patience=0.2)
    client.status()
    server.kill()
    for each in client, somd.Client(patience=3600):  # One that never got through does not wait.
        with pytest.raises(ConnectionError, match=server.address):
            each.status()
