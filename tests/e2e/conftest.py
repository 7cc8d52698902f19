import tempfile
from pathlib import Path

import numpy as np
import pytest
from programs import IRIS, Server, Som


@pytest.fixture
def folder():
    # Shorter than pytest's own, so that a socket's path fits.
    with tempfile.TemporaryDirectory(prefix="som-") as path:
        yield Path(path)


@pytest.fixture
def server(folder):
    running = Server(folder)
    yield running
    running.kill()


@pytest.fixture
def som(folder, server):
    return Som(folder, SOM_SERVER=server.address)


@pytest.fixture(scope="session")
def iris():
    return np.loadtxt(IRIS, delimiter=",", skiprows=1, usecols=range(4))
