"""Training across restarts of the server, and across being cancelled."""

import os
import signal

import numpy as np
import pytest
from programs import ENDLESS, IRIS, PATIENCE, Som, wait_until

OFTEN = ("--checkpoint-interval", "0.01")
# Each lasts long enough to be disturbed. The sequential one is a single epoch.
TRAININGS = {
    "batch": ("--size", "30x30", "--phase", "150:10:1"),
    "sequential": ("--size", "120x100", "--algorithm", "sequential", "--phase", "1:20:1"),
    "neural-gas": ("--units", "400", "--algorithm", "neural-gas", "--phase", "6:20:1"),
    "lvq": ("--init-from", "start", "--algorithm", "lvq", "--phase", "12:0:0"),
}


@pytest.fixture
def rows(som):
    values = np.random.default_rng(0).normal(size=(20_000, 17)).astype(np.float32)
    values[:, 16] = values[:, 0] > 0
    som("dataset", "add", "rows", som.write("rows.npy", values), "--label", "17")
    return "rows"


def checkpoints(server):
    found = set()
    for blob in server.blobs():
        try:
            with blob.open("rb") as file:
                if b'"kind":"checkpoint"' in file.read(4096):
                    found.add(blob)
        except FileNotFoundError:  # A later one has replaced it.
            pass
    return found


def await_new_checkpoint(server):
    """The second new one shows that the first has been committed."""
    seen = checkpoints(server)
    wanted = len(seen) + 2
    wait_until(lambda: seen.update(checkpoints(server)) or len(seen) >= wanted)


def trained(som, name):
    shown = som.json("map", "show", name)
    return som.codebook(name).tobytes(), shown["quantization_error"], shown["options"]


def epochs_done(som, job):
    return som.json("job", "show", job).get("progress", {}).get("epochs_done", 0)


@pytest.mark.parametrize("algorithm", TRAININGS)
def test_train_rides_out_kills_and_gives_the_same_bytes(som, server, rows, algorithm):
    som("train", rows, "--map", "start", "--size", "30x30", "--training", "1,1")
    som("train", rows, "--map", "calm", *TRAININGS[algorithm])
    server.restart(*OFTEN)
    train = som.start("train", rows, "--map", "rough", *TRAININGS[algorithm])
    await_new_checkpoint(server)
    server.kill()
    assert checkpoints(server), "the job ended before it could be disturbed"
    server.start()
    assert train.communicate(timeout=PATIENCE)[1] == ""
    assert train.returncode == 0
    assert trained(som, "rough") == trained(som, "calm")
    assert len(som.json("job", "ls")["jobs"]) == 3
    assert not checkpoints(server)


def test_a_cancelled_job_goes_on_from_where_it_was(som, server, rows):
    som("train", rows, "--map", "calm", *TRAININGS["batch"])
    job = som.detach(rows, *TRAININGS["batch"])
    wait_until(lambda: epochs_done(som, job) > 0)
    done = som.json("job", "cancel", job)["progress"]["epochs_done"]
    wait_until(lambda: checkpoints(server))
    assert som.json("job", "resume", job)["progress"]["epochs_done"] >= done
    som("job", "watch", job)
    assert trained(som, rows) == trained(som, "calm")


def test_sigterm_loses_no_epoch_and_a_watch_goes_on(som, server):
    job = som.detach(IRIS, *ENDLESS)
    watch = som.start("job", "watch", job)
    wait_until(lambda: epochs_done(som, job) > 500)
    done = epochs_done(som, job)
    server.process.terminate()
    assert server.process.wait(PATIENCE) == 0
    server.start()
    assert epochs_done(som, job) >= done
    som("job", "cancel", job)
    assert f"job {job} was cancelled" in watch.communicate(timeout=PATIENCE)[1]


@pytest.mark.parametrize("harm", [os.remove, lambda blob: os.truncate(blob, 5000)])
def test_a_damaged_checkpoint_costs_only_time(som, server, rows, harm):
    som("train", rows, "--map", "calm", *TRAININGS["batch"])
    server.restart(*OFTEN)
    job = som.detach(rows, *TRAININGS["batch"])
    await_new_checkpoint(server)
    server.kill()
    for blob in checkpoints(server):
        harm(blob)
    server.start()
    som("job", "watch", job)
    assert trained(som, rows) == trained(som, "calm")


def test_train_starts_its_private_server_again(folder):
    som = Som(folder, SOM_IDLE_EXIT="0.2")
    train = som.start("train", IRIS, *ENDLESS)
    som.wait_for_running_job()
    wait_until(lambda: epochs_done(som, 1) > 500)
    log = folder / "home/server/somd.log"
    os.kill(som.json("status")["process_id"], signal.SIGKILL)
    wait_until(lambda: log.read_text().count("job started") == 2)
    train.send_signal(signal.SIGINT)
    train.communicate(timeout=PATIENCE)
    assert (train.returncode, som.state(1)) == (130, "cancelled")
    wait_until(lambda: not (folder / "home/server/catalog.db-wal").exists())  # It has exited.


def test_an_upload_from_a_pipe_is_not_sent_again_in_part(som, server):
    train = som.start("train", "-")
    train.stdin.write("1,2\n3,4\n" * 1_000_000)
    train.stdin.flush()
    wait_until(server.blobs)
    server.restart()
    assert "send them again" in train.communicate("5,6\n" * 1_000_000, timeout=PATIENCE)[1]
    assert (som.json("job", "ls")["jobs"], server.blobs()) == ([], [])


def test_a_server_that_is_not_there_is_not_waited_for(som, server):
    server.kill()
    for command in (("job", "watch", 1), ("train", IRIS), ("dataset", "add", "iris", IRIS)):
        assert "UNAVAILABLE" in som.error(*command)
