"""deploy/somd-secrets adds to what is there, and loses nothing."""

import subprocess

from programs import ROOT


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def make(folder, *hosts):
    return run(ROOT / "deploy/somd-secrets", folder, *hosts)


def test_a_key_without_a_certificate_is_kept_and_used(folder):
    key = folder / "tls.key"
    run("openssl", "genpkey", "-algorithm", "ed25519", "-out", key)
    before = key.read_bytes()
    make(folder)
    assert key.read_bytes() == before
    certified = run("openssl", "x509", "-in", folder / "tls.crt", "-noout", "-pubkey")
    assert certified == run("openssl", "pkey", "-in", key, "-pubout")


def test_a_new_host_joins_the_earlier_ones(folder):
    make(folder, "first.example", "2001:db8::1")
    make(folder, "second.example")
    names = run("openssl", "x509", "-in", folder / "tls.crt", "-noout", "-ext", "subjectAltName")
    assert names.splitlines()[1].strip().split(", ") == [
        "DNS:localhost",
        "IP Address:127.0.0.1",
        "DNS:first.example",
        "IP Address:2001:DB8:0:0:0:0:0:1",
        "DNS:second.example",
    ]
    assert make(folder, "first.example") == ""
