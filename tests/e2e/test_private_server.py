"""With no server named, `som` starts its own."""

import contextlib
import fcntl
import json
import os
import signal
from pathlib import Path

import pytest
from programs import ENDLESS, IRIS, Som, wait_until


def private_folder(som):
    return Path(som.env["SOM_HOME"]) / "server"


def is_serving(som):
    """Whether a server holds the lock on the private folder."""
    descriptor = os.open(private_folder(som), os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False


@pytest.fixture
def som(folder):
    # Far longer than a socket's path may be.
    command = Som(folder, SOM_HOME=str(folder / ("long" * 40)))
    yield command
    if is_serving(command):
        with contextlib.suppress(ProcessLookupError):
            os.kill(command.json("status")["process_id"], signal.SIGTERM)
        wait_until(lambda: not is_serving(command))


def test_commands_that_start_together_share_one_private_server(som):
    commands = [som.start("status", "--json") for _ in range(6)]
    # This also shows that the server holds none of their pipes.
    answers = [json.loads(command.communicate(timeout=20)[0]) for command in commands]
    assert len({answer["process_id"] for answer in answers}) == 1
    assert private_folder(som).stat().st_mode & 0o777 == 0o700


def test_it_is_its_owners_alone_whatever_is_set_for_other_servers(som):
    som.env |= {"SOMD_TOKEN_FILE": "absent", "SOM_TLS_CA": "absent", "SOMD_THREADS": "3"}
    assert json.loads(som.attempt("status", "--json", umask=0).stdout)["threads"] == 3
    folder = private_folder(som)
    assert (folder / "socket").is_socket()
    assert not [path for path in [folder, *folder.rglob("*")] if path.stat().st_mode & 0o077]


def test_a_killed_server_is_replaced(som):
    som("train", IRIS)
    os.kill(som.json("status")["process_id"], signal.SIGKILL)
    wait_until(lambda: not is_serving(som))
    assert som.names("map") == ["iris"]


def test_no_command_fails_for_an_idle_exit(som):
    som.env["SOM_IDLE_EXIT"] = "0.001"
    servers = {som.json("status")["process_id"] for _ in range(20)}
    assert len(servers) > 1


def test_it_exits_when_idle_but_not_during_a_job(som):
    som.env["SOM_IDLE_EXIT"] = "0.001"
    job = som.detach(IRIS, *ENDLESS)
    first = som.json("status")["process_id"]
    assert {som.json("status")["process_id"] for _ in range(5)} == {first}
    som("job", "cancel", job)
    wait_until(lambda: not is_serving(som))


def test_the_reason_that_it_cannot_start_is_told(som):
    private_folder(som).mkdir(parents=True)
    (private_folder(som) / "catalog.db").write_text("This is not a database, however long it is.")
    assert "not a database" in som.error("status")
