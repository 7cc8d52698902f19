import os
import pty
import signal

from programs import ENDLESS, IRIS, PATIENCE


def test_a_running_job_holds_its_dataset_until_it_is_cancelled(som):
    som("dataset", "add", "iris", IRIS)
    job = som.detach("iris", *ENDLESS)
    som.wait_for_running_job()
    assert f"job {job} needs" in som.error("dataset", "rm", "iris")
    assert som.json("job", "cancel", job)["state"] == "JOB_STATE_CANCELLED"
    assert "CANCELLED" in som.error("job", "watch", job)
    som("dataset", "rm", "iris")
    assert som.names("map") == []


def test_a_small_job_does_not_wait_behind_long_ones(som):
    running, waiting = som.detach(IRIS, *ENDLESS), som.detach(IRIS, *ENDLESS)
    assert som.json("train", IRIS)["revision"] == 1
    assert (som.state(running), som.state(waiting)) == ("running", "queued")
    assert som.json("job", "show", waiting)["wait_reason"] == f"job {running} is running"
    assert "FAILED_PRECONDITION" in som.error("job", "cancel", waiting + 1)


def test_ctrl_c_cancels_train(som):
    train = som.start("train", IRIS, *ENDLESS)
    som.wait_for_running_job()
    train.send_signal(signal.SIGINT)
    train.communicate(timeout=PATIENCE)
    assert train.returncode == 130
    assert som.state(1) == "cancelled"


def test_ctrl_c_only_stops_a_watch(som):
    job = som.detach(IRIS, *ENDLESS)
    screen, terminal = pty.openpty()
    watch = som.start(
        *("job", "watch", job),
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(terminal)
    while b"left" not in os.read(screen, 4096):
        pass
    watch.send_signal(signal.SIGINT)
    watch.communicate(timeout=PATIENCE)
    os.close(screen)
    assert som.state(job) == "running"
