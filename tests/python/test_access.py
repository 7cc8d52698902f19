import subprocess

import pytest
import somd
from grpc import StatusCode
from somd.access import Access

WRITER, READER = "writer-0123456789abcdef", "reader-0123456789abcdef"


def certificate(name):
    """Self-signed, so it is its own authority."""
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
    command += f" -subj /CN={name} -addext subjectAltName=DNS:{name}.test"
    command += f" -out {name}.pem -keyout {name}.key"
    subprocess.run(command.split(), check=True, capture_output=True)


@pytest.fixture
def listen(server, folder, monkeypatch):
    """Moves the server to a loopback port, with these flags."""

    def restart(*flags):
        server.on_port(*flags)
        monkeypatch.setenv("SOM_SERVER", server.address)

    (folder / "tokens").write_text(f"# Ours\n\n{READER} read-only\n{WRITER}\n")
    for name in "server", "client", "stranger":
        certificate(name)
    return restart


def outcome(**settings):
    with somd.Client(**settings) as client:
        try:
            client.train([[1.0], [2.0]])
        except somd.Error as error:
            return error.code
    return StatusCode.OK


def test_tokens(listen, monkeypatch):
    listen("--token-file=tokens")
    assert outcome() == outcome(token="wrong") == StatusCode.UNAUTHENTICATED
    assert outcome(token=WRITER + "\n") == StatusCode.OK
    monkeypatch.setenv("SOM_TOKEN_FILE", "tokens")
    assert outcome() == StatusCode.PERMISSION_DENIED
    monkeypatch.setenv("SOM_TOKEN", WRITER)
    assert outcome() == StatusCode.OK
    assert outcome(token_file="tokens") == StatusCode.PERMISSION_DENIED


def test_tls(listen, monkeypatch):
    listen("--tls-cert=server.pem", "--tls-key=server.key", "--token-file=tokens")
    monkeypatch.setenv("SOM_TOKEN", WRITER)
    assert outcome() == outcome(tls_ca="server.pem") == StatusCode.UNAVAILABLE
    monkeypatch.setenv("SOM_TLS_NAME", "server.test")
    assert outcome(tls_ca="server.pem") == StatusCode.OK
    assert outcome() == outcome(tls_ca="stranger.pem", insecure=True) == StatusCode.UNAVAILABLE
    monkeypatch.setenv("SSL_CERT_FILE", "server.pem")
    assert outcome() == StatusCode.OK


def test_mutual_tls(listen):
    listen("--tls-cert=server.pem", "--tls-key=server.key", "--tls-client-ca=client.pem")
    tls = {"tls_ca": "server.pem", "tls_name": "server.test"}
    assert outcome(**tls, tls_cert="client.pem", tls_key="client.key") == StatusCode.OK
    assert outcome(**tls, tls_cert="stranger.pem", tls_key="stranger.key") == StatusCode.UNAVAILABLE
    assert outcome(**tls) == StatusCode.UNAVAILABLE
    with pytest.raises(ValueError, match="both tls_cert and tls_key"):
        outcome(**tls, tls_cert="client.pem")


# These two ask only for the headers, so nothing is ever sent to the addresses.
@pytest.mark.parametrize(
    "address",
    ["192.0.2.1:1", "localhost.test:1", "127.0.0.1.test:1", "ipv4:127.0.0.1:1,192.0.2.1:1"],
)
def test_a_token_leaves_in_clear_text_only_if_told_to(address):
    with pytest.raises(ValueError, match="clear text"):
        Access(address, WRITER).metadata()
    assert Access(address).metadata() == ()
    assert Access(address, WRITER, tls=True).metadata()
    assert Access(address, WRITER, insecure=True).metadata()


@pytest.mark.parametrize("address", ["unix:socket", "localhost:1", "127.1.2.3:1", "[::1]:1"])
def test_loopback_needs_no_tls(address):
    assert Access(address, WRITER).metadata() == (("authorization", f"Bearer {WRITER}"),)


def test_bad_settings_are_named_without_the_token(server, monkeypatch):
    with pytest.raises(ValueError, match=r"^a token is made of printable ASCII characters$"):
        outcome(token="two\nlines")
    monkeypatch.setenv("SOM_INSECURE", "maybe")
    with pytest.raises(ValueError, match="SOM_INSECURE must be 1 or 0"):
        outcome()
