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


def test_a_cancelled_job_resumes_to_the_same_map(som):
    som("train", IRIS, "--map", "plain")
    blocker = som.detach(IRIS, *ENDLESS)
    job = som.detach(IRIS)
    som("job", "cancel", job)
    som("job", "cancel", blocker)
    som("job", "resume", job)
    assert som.json("job", "watch", job)["revision"] == 1
    assert (som.codebook("iris") == som.codebook("plain")).all()
    assert "FAILED_PRECONDITION" in som.error("job", "cancel", job)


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
