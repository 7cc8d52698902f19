"""The data folder: what it keeps, what it refuses, and its backups."""

import contextlib
import resource
import shutil
import sqlite3
import subprocess
from pathlib import Path

import numpy as np
import pytest
from programs import BIN, ENDLESS, IRIS, PATIENCE, ROOT, somd, wait_until


def refusal(listen, data_dir):
    done = somd("--listen", listen, "--data-dir", data_dir)
    assert done.returncode == 1
    return done.stderr


def everything(som):
    return som("project", "iris@prod", IRIS), som("dataset", "ls"), som("map", "ls")


def files_of(server):
    return {path: path.read_bytes() for path in server.data.rglob("*") if path.is_file()}


def replace_folder(server, archive):
    server.kill()
    shutil.rmtree(server.data)
    server.data.mkdir(mode=0o700)
    return subprocess.run(["tar", "-xf", archive, "-C", server.data]).returncode


@pytest.mark.parametrize("how", ["SIGTERM", "SIGKILL", "backup"])
def test_everything_survives(som, server, how):
    som("train", IRIS)
    som("map", "tag", "iris", "prod")
    som("map", "export", "iris", "-o", "start.cod")
    before = everything(som)
    jobs = som.detach(IRIS, *ENDLESS), som.detach(IRIS, "--init-from", "start.cod", *ENDLESS[2:])
    if how == "backup":
        som("backup", "-o", "somd.tar")
        assert replace_folder(server, som.folder / "somd.tar") == 0
    elif how == "SIGTERM":
        server.process.terminate()
        assert server.process.wait(PATIENCE) == 0
    server.restart()

    assert everything(som) == before
    for job in jobs:
        wait_until(lambda job=job: "last_epoch" in som("job", "show", job, "--json"))
        assert som.state(job) == "running"
        som("job", "cancel", job)


def test_a_backup_that_was_cut_short_is_refused(som, server):
    som("train", IRIS)
    som("backup", "-o", "somd.tar")
    archive = som.folder / "somd.tar"
    content = archive.read_bytes()
    archive.write_bytes(content[: content.index(b"catalog.db")])
    replace_folder(server, archive)
    assert "no catalogue" in refusal(server.address, server.data)


@pytest.mark.parametrize("missing", [1, 512, 3000, 4096, 20_000])
def test_a_catalogue_that_was_cut_short_is_refused_before_the_sweep(som, server, missing):
    som("train", IRIS)
    som("backup", "-o", "somd.tar")
    replace_folder(server, som.folder / "somd.tar")
    catalog = server.data / "catalog.db"
    catalog.write_bytes(catalog.read_bytes()[:-missing])
    before = files_of(server)
    assert "is not whole" in refusal(server.address, server.data)
    assert files_of(server) == before


def test_a_backup_is_for_its_owner_alone(som):
    assert som.attempt("backup", "-o", "somd.tar", umask=0o022).returncode == 0
    assert (som.folder / "somd.tar").stat().st_mode & 0o777 == 0o600


def test_a_lost_blob_fails_a_backup_and_leaves_the_earlier_one(som, server):
    som("dataset", "add", "iris", IRIS)
    som("backup", "-o", "somd.tar")
    earlier = (som.folder / "somd.tar").read_bytes()
    server.blobs()[0].unlink()
    assert "`som dataset rm iris`" in som.error("backup", "-o", "somd.tar")
    assert (som.folder / "somd.tar").read_bytes() == earlier
    som("dataset", "rm", "iris")
    som("backup", "-o", "somd.tar")


@pytest.mark.parametrize("harm", [Path.unlink, lambda blob: blob.write_text("damaged")])
def test_training_on_the_same_file_restores_its_dataset(som, server, harm):
    som("train", IRIS)
    som("map", "rm", "iris")
    [blob] = server.blobs()
    content = blob.read_bytes()
    server.kill()
    harm(blob)
    server.start()
    som("train", IRIS)
    assert blob.read_bytes() == content
    assert len(server.blobs()) == 2


def test_a_lost_start_does_not_cost_a_job_its_rows(som, server):
    som("map", "import", "start", som.write("start.npy", np.eye(4)), "--size", "2x2")
    [start] = server.blobs()
    rows = som.write("rows.npy", np.random.default_rng(0).random((20_000, 4)))
    job = som.detach(rows, "--init-from", "start", *ENDLESS[2:])
    server.kill()
    start.rename(som.folder / "aside")
    server.start()
    assert "DATA_LOSS" in som.error("job", "watch", job)
    (som.folder / "aside").rename(start)
    som("job", "resume", job)
    wait_until(lambda: "last_epoch" in som("job", "show", job, "--json"))


def test_a_damaged_blob_fails_only_its_own_resource(som, server):
    som("dataset", "add", "iris", IRIS)
    [blob] = server.blobs()
    som("train", "iris")
    server.kill()
    content = bytearray(blob.read_bytes())
    content[len(content) // 2] ^= 1
    blob.write_bytes(content)
    server.start()
    for command in (("quality", "iris", "iris"), ("train", "iris")):
        message = som.error(*command)
        assert "DATA_LOSS" in message
        assert 'dataset "iris"' in message
    som("quality", "iris", IRIS)
    som("dataset", "rm", "iris")


def test_a_file_that_the_disk_refuses_fails_only_its_own_call(som, server):
    limit = (2 << 20, 2 << 20)
    server.restart(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    som("train", IRIS)
    kept = server.blobs()
    for rows in (100_000, 1_000_000):  # Stored from memory, and spooled first.
        som.write("big.npy", np.ones((rows, 8), np.float32))
        assert "disk is full" in som.error("dataset", "add", "big", "big.npy")
    assert "disk is full" in som.error("train", IRIS, "--size", "400x400", "--training", "1,0")
    assert server.blobs() == kept
    som("project", "iris", IRIS)
    server.restart()
    som("job", "resume", 2)
    assert som.json("job", "watch", 2)["revision"] == 2


@pytest.fixture
def small_disk(server):
    """Moves the server to a file system of 8 MiB that only it sees. Gives the way there."""
    server.kill()
    script = 'mount -t tmpfs -o size=8m none "$0" && exec "$@" --data-dir "$0" --ready-fd 1'
    command = ["unshare", "-rm", "sh", "-c", script, server.data, BIN / "somd"]
    server.process = subprocess.Popen(
        [*command, "--listen", server.address], stdout=subprocess.PIPE, text=True
    )
    with server.process.stdout as answer:
        said = answer.read()
    if not said:
        pytest.skip("this user may not mount a file system")
    assert said == "ready"
    return Path(f"/proc/{server.process.pid}/root{server.data}")


def test_a_full_disk_still_answers_cancels_and_deletes(som, small_disk):
    som("train", IRIS)
    som("dataset", "add", "big", som.write("big.npy", np.ones((100_000, 8), np.float32)))
    job = som.detach(IRIS, *ENDLESS)
    wait_until(lambda: "last_epoch" in som("job", "show", job, "--json"))
    with pytest.raises(OSError, match="No space"):
        (small_disk / "filler").write_bytes(bytes(8 << 20))

    assert "disk is full" in som.error("dataset", "add", "iris", IRIS)
    assert "disk is full" in som.error("map", "tag", "iris", "prod")
    som("project", "iris", IRIS)
    assert som.state(job) == "running"
    som("job", "cancel", job)
    som("dataset", "rm", "big")
    assert som.json("train", IRIS)["revision"] == 2


def test_maps_are_deleted_on_a_disk_that_keeps_filling_up(som, small_disk):
    for _ in range(5):
        som("train", IRIS)
    for revision in range(1, 6):
        with pytest.raises(OSError, match="No space"):
            (small_disk / f"filler{revision}").write_bytes(bytes(8 << 20))
        som("map", "rm", f"iris@{revision}")
    assert som.names("map") == []


def test_a_client_that_dies_in_an_upload_leaves_nothing(som, server):
    upload = som.start("dataset", "add", "rows", "-")
    upload.stdin.write("1,2\n3,4\n" * 1_000_000)
    upload.stdin.flush()
    wait_until(server.blobs)
    upload.kill()
    upload.communicate()
    wait_until(lambda: not server.blobs())
    assert som.names("dataset") == []


def test_a_second_server_on_the_folder_is_refused(som, server, folder):
    assert "another somd" in refusal(f"unix:{folder}/other", server.data)
    som("status")


@pytest.mark.parametrize("crashed", [False, True])
def test_a_newer_folder_is_refused_untouched(som, server, crashed):
    som("train", IRIS)
    server.kill()
    with contextlib.closing(sqlite3.connect(server.data / "catalog.db")) as catalog:
        catalog.execute("PRAGMA user_version = 2")
        with_log = {path: path.read_bytes() for path in server.data.glob("catalog.db*")}
    if crashed:
        for path, content in with_log.items():
            path.write_bytes(content)
    assert (server.data / "catalog.db-wal").exists() == crashed
    (server.data / "blobs/unknown.blob").write_text("for the newer format to explain")
    before = files_of(server)
    assert "format 2" in refusal(server.address, server.data)
    assert files_of(server) == before


def test_a_folder_of_format_1_opens(som, server, iris):
    """tests/data/format1/README.md says how the folder was made."""
    made = ROOT / "tests/data/format1"
    server.kill()
    shutil.rmtree(server.data)
    shutil.copytree(made / "folder", server.data)
    server.start()
    som("dataset", "export", "iris", "-o", "rows.npy")
    assert np.array_equal(np.load(som.folder / "rows.npy"), iris)
    assert np.array_equal(som.codebook("iris@prod"), np.load(made / "codebook.npy"))
    assert som.json("quality", "iris@prod", "iris")["quantization_error"] == pytest.approx(
        som.json("map", "show", "iris@prod")["quantization_error"]
    )
    assert (som.state(1), som.state(2)) == ("succeeded", "cancelled")
    server.on_port()
    som.env["SOM_SERVER"] = server.address
    som("job", "resume", 2)
    assert som.json("job", "watch", 2)["revision"] == 2
    assert server.log(message="job started")[0]["epochs_done"] > 0
    assert not server.log(level="error")
