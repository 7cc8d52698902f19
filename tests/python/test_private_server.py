import os
import signal
from pathlib import Path

import pytest
import somd
from programs import Som, wait_until


def has_ended(process):
    status = Path(f"/proc/{process}/stat")
    try:
        return status.read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


def test_it_is_the_server_that_som_uses_and_it_exits_once_let_go(folder, monkeypatch, numbers):
    home = str(folder / ("long " * 40))
    monkeypatch.setenv("SOM_HOME", home)
    monkeypatch.setenv("SOM_TOKEN", "meant-for-another-server")
    monkeypatch.setenv("SOM_TLS", "1")
    with somd.Client() as client:
        client.train(numbers, "mine")
        assert Som(folder, SOM_HOME=home).names("map") == ["mine"]
        process = client.status().process_id
    wait_until(lambda: has_ended(process))


def test_a_dead_one_is_started_again(folder, numbers):
    with somd.Client() as client:
        trained = client.train(numbers)
        first = client.status().process_id
        os.kill(first, signal.SIGKILL)
        wait_until(lambda: has_ended(first))
        assert trained.hits()["hits"].sum() == 150
        second = client.status().process_id
    wait_until(lambda: has_ended(second))


def test_a_killed_client_holds_nothing(folder, python):
    program = "import somd, time; c = somd.Client(); print(c.status().process_id, flush=True)"
    with python(program + "; time.sleep(600)") as user:
        process = int(user.stdout.readline())
        user.kill()
    wait_until(lambda: has_ended(process))


def test_a_failure_to_start_says_why(folder, monkeypatch):
    (folder / "home").write_text("a file")
    with pytest.raises(somd.Unavailable, match="set SOM_HOME elsewhere"):
        somd.Client().status()
    monkeypatch.setenv("PATH", str(folder))
    with pytest.raises(somd.Unavailable, match="put som and somd on the PATH"):
        somd.Client().status()
