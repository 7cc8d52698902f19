"""A request whose answer is lost is made again, and still makes one job or dataset."""

import select
import socket
import threading

import pytest
from programs import IRIS


def relay(listener, path, loses_answer):
    """Passes connections on to the server, and breaks one where `loses_answer` says so."""
    while True:
        try:
            client, _ = listener.accept()
        except OSError:  # The test has ended.
            return
        with client, socket.socket(socket.AF_UNIX) as server:
            server.connect(path)
            while True:
                source = select.select([client, server], [], [])[0][0]
                data = source.recv(1 << 16)
                if not data or (source is server and loses_answer(data)):
                    break
                (server if source is client else client).sendall(data)


@pytest.mark.parametrize("source", [IRIS, "-"], ids=["file", "pipe"])
@pytest.mark.parametrize("kind", ["job", "dataset"])
def test_a_lost_answer_makes_nothing_twice(som, server, folder, kind, source):
    lost = []

    def loses_answer(data):
        if lost or b"flowers" not in data:
            return False
        lost.append(data)
        return True

    command = ("train", "--map") if kind == "job" else ("dataset", "add")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(folder / "relay"))
        listener.listen()
        arguments = (listener, server.address.removeprefix("unix:"), loses_answer)
        threading.Thread(target=relay, args=arguments, daemon=True).start()
        som(*command, "flowers", source, "--server", f"unix:{folder}/relay", stdin=IRIS.read_text())
        listener.shutdown(socket.SHUT_RDWR)
    assert lost
    assert len(som.json(kind, "ls")[kind + "s"]) == 1
