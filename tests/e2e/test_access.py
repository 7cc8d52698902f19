"""Tokens, TLS, and what is refused by default."""

import subprocess

import pytest
from programs import IRIS, Som, somd
from wire import HEALTH, METHODS, REFLECTION, SERVING, call, code_of, connect

WRITER = "writer-0123456789abcdef"
READER = "reader-0123456789abcdef"
# Loopback, in a spelling that the programs do not know for it.
ELSEWHERE = "[::ffff:127.0.0.1]"
# The first words of the methods that change something.
CHANGES = ("Cancel", "Cluster", "Create", "Delete", "Edit", "Import", "Label", "Resume", "Tag")


def bearer(token):
    return [("authorization", f"Bearer {token}")]


@pytest.fixture
def tokens(folder):
    path = folder / "tokens"
    path.write_text(f"# The team\r\n{WRITER}  # Ann\r\n\r\n{READER}\tread-only")
    return path


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pki")

    def make(name, *flags):
        command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "group:P-256", "-nodes"]
        command += ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
        subprocess.run([*command, *flags], cwd=folder, check=True, capture_output=True)

    make("ca")
    make("stranger")
    signed = ("-CA", "ca.pem", "-CAkey", "ca.key")
    make("server", *signed, "-addext", "subjectAltName=IP:127.0.0.1,DNS:maps.test")
    make("client", *signed)
    return folder


def identity(pki, name):
    return ("--tls-cert", pki / f"{name}.pem", "--tls-key", pki / f"{name}.key")


def refusal(folder, *flags):
    done = somd("--data-dir", folder / "unused", "--listen", "127.0.0.1:0", *flags)
    assert done.returncode > 0
    assert not (folder / "unused").exists()
    return done.stderr


def test_every_method_needs_a_token_and_every_change_a_read_write_one(server, tokens):
    server.on_port("--token-file", tokens, "--log-level", "debug")
    channel = connect(server.address)
    refused = ("UNAUTHENTICATED", "PERMISSION_DENIED")
    wrong = [[], [("authorization", WRITER)], *map(bearer, ("", WRITER[:-1], WRITER + "0"))]
    for path in [*METHODS, REFLECTION]:
        for metadata in wrong:
            done, replies = call(channel, path, metadata=metadata)
            assert (done.code().name, replies) == ("UNAUTHENTICATED", []), path
        assert code_of(channel, path, metadata=bearer(WRITER)) not in refused, path
        name = path.rpartition("/")[2]
        changes = name.startswith(CHANGES) and name != "CreateBackup"
        code = code_of(channel, path, metadata=bearer(READER))
        assert code == "PERMISSION_DENIED" if changes else code not in refused, path
    assert call(channel, HEALTH)[1] == [SERVING]
    assert server.log(code="PERMISSION_DENIED", token_line=4)
    assert "0123456789abcde" not in server.log_path.read_text()


def test_som_sends_its_token(folder, server, tokens):
    server.on_port("--token-file", tokens)
    som = Som(folder, SOM_SERVER=server.address)
    assert "set SOM_TOKEN [UNAUTHENTICATED]" in som.error("train", IRIS)
    som.env["SOM_TOKEN"] = READER + "\n"
    assert "read-only" in som.error("train", IRIS)
    som("train", IRIS, "--token-file", tokens)
    assert len(som.csv("project", "iris", IRIS)) == 150
    som.env["SOM_TOKEN"] = "two\nlines"
    assert "one word" in som.error("status")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("# none yet\n", "holds no token"),
        ("\nsecret\n", "line 2: a token is 16 to"),
        ("secret-0123456789 readonly", "only `read-only` may follow"),
        ("secret-0123456789\nsecret-0123456789 read-only", "also on line 1"),
    ],
)
def test_a_faulty_token_file_is_refused_without_being_quoted(folder, tokens, content, cause):
    tokens.write_text(content)
    message = refusal(folder, "--token-file", tokens)
    assert cause in message
    assert "secret" not in message


def test_a_missing_token_file_does_not_leave_the_server_open(folder):
    assert "No such file" in refusal(folder, "--token-file", folder / "absent")
    assert "empty" in refusal(folder, "--token-file", "")


def test_beyond_loopback_a_server_needs_tls_and_authentication(folder, server, tokens, pki):
    beyond, tls = ("--listen", f"{ELSEWHERE}:0"), identity(pki, "server")
    assert "anyone who reaches it" in refusal(folder, *beyond)
    assert "anyone who reaches it" in refusal(folder, *beyond, *tls)
    assert "clear text" in refusal(folder, *beyond, "--token-file", tokens)
    server.on_port(*tls, "--token-file", tokens, host=ELSEWHERE)
    server.on_port(*tls, "--tls-client-ca", pki / "ca.pem", host=ELSEWHERE)


def test_a_token_goes_beyond_loopback_in_clear_text_only_if_allowed(folder, server, tokens):
    server.on_port("--token-file", tokens, "--insecure", host=ELSEWHERE)
    som = Som(folder, SOM_SERVER=server.address, SOM_TOKEN=WRITER, SOM_INSECURE="0")
    assert "clear text" in som.error("status")
    som("status", "--insecure")
    som.env["SOM_INSECURE"] = "1"
    som("status")


def test_tls_checks_the_server(folder, server, tokens, pki):
    server.on_port(*identity(pki, "server"), "--token-file", tokens)
    som = Som(folder, SOM_SERVER=server.address, SOM_TOKEN=WRITER)
    assert "If it uses TLS" in som.error("status")
    assert "UNAVAILABLE" in som.error("status", "--tls", "--insecure")
    assert "UNAVAILABLE" in som.error("status", "--tls-ca", pki / "stranger.pem")
    assert "no PEM certificate" in som.error("status", "--tls-ca", pki / "ca.key")
    som.env["SOM_TLS_CA"] = str(pki / "ca.pem")
    som("train", IRIS)
    som("status", "--tls-name", "maps.test")
    assert "UNAVAILABLE" in som.error("status", "--tls-name", "other.test")
    assert server.log(source="grpc")


def test_mutual_tls_checks_the_client_and_health_is_still_probed(folder, server, pki):
    tls = (*identity(pki, "server"), "--tls-client-ca", pki / "ca.pem")
    health = server.on_port(*tls, "--health-listen", "127.0.0.1:0")["health"]
    som = Som(folder, SOM_SERVER=server.address, SOM_TLS_CA=str(pki / "ca.pem"))
    assert "UNAVAILABLE" in som.error("status")
    assert "UNAVAILABLE" in som.error("status", *identity(pki, "stranger"))
    som("train", IRIS, *identity(pki, "client"))

    assert somd("--probe", *tls, SOMD_HEALTH_LISTEN=health).returncode == 0
    channel = connect(health)
    assert {code_of(channel, path) for path in [*METHODS, REFLECTION]} == {"UNIMPLEMENTED"}


def test_faulty_tls_files_are_named(folder, pki):
    cert, key = ("--tls-cert", pki / "server.pem"), ("--tls-key", pki / "server.key")
    assert "needs both" in refusal(folder, *cert)
    assert "needs both" in refusal(folder, "--tls-client-ca", pki / "ca.pem")
    assert "ca.key is not the key" in refusal(folder, *cert, "--tls-key", pki / "ca.key")
    assert "ca.pem holds no PEM private" in refusal(folder, *cert, "--tls-key", pki / "ca.pem")
    assert "ca.key holds no PEM" in refusal(folder, *cert, *key, "--tls-client-ca", pki / "ca.key")


def test_a_socket_without_authentication_is_its_owners_alone(folder, server, tokens):
    server.restart(umask=0)
    assert (folder / "socket").stat().st_mode & 0o777 == 0o600
    server.restart("--token-file", tokens)
    assert (folder / "socket").stat().st_mode & 0o777 == 0o666
