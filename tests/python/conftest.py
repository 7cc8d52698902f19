import gc
import os
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pandas as pd
import pytest
import somd
from programs import BIN, IRIS, Server


@pytest.fixture
def folder(monkeypatch):
    """The working folder, with no server named and the programs on the PATH."""
    # Shorter than pytest's own, so that a socket's path fits.
    with tempfile.TemporaryDirectory(prefix="som-") as path:
        for name in [name for name in os.environ if name.startswith("SOM_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("SOM_HOME", f"{path}/home")
        monkeypatch.setenv("SOM_IDLE_EXIT", "0.2")
        monkeypatch.setenv("PATH", str(BIN), prepend=os.pathsep)
        monkeypatch.chdir(path)
        yield Path(path)


@pytest.fixture
def server(folder, monkeypatch):
    running = Server(folder)
    monkeypatch.setenv("SOM_SERVER", running.address)
    yield running
    running.kill()


@pytest.fixture
def client(server):
    with somd.Client() as connected:
        yield connected


@pytest.fixture
def stored(client):
    """Gives the names of the server's datasets and maps."""

    def names():
        gc.collect()
        return [each.name for each in client.datasets()] + [m.info.name for m in client.maps()]

    return names


@pytest.fixture
def python():
    """Starts a program in another interpreter."""

    def start(program, **options):
        command = [sys.executable, "-c", textwrap.dedent(program)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)

    return start


@pytest.fixture
def iris():
    return pd.read_csv(IRIS)


@pytest.fixture
def numbers(iris):
    return iris.iloc[:, :4].to_numpy()
