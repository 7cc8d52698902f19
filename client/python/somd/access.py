"""Which server to reach, and with what credentials."""

import ipaddress
import os
import ssl
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

import grpc

File = str | os.PathLike[str]

_CHANNEL_OPTIONS: list[tuple[str, Any]] = [
    ("grpc.enable_http_proxy", 0),  # Or http_proxy would capture loopback too.
    ("grpc.use_local_subchannel_pool", 1),  # A private server's address may come to mean another.
    ("grpc.enable_retries", 0),  # Calls are repeated whole, so gRPC need not keep what it sends.
    ("grpc.initial_reconnect_backoff_ms", 50),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.keepalive_timeout_ms", 20_000),
]
_SWITCH = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


@dataclass(frozen=True)
class Access:
    """What is None comes from the variable of that name: `tls_ca` from SOM_TLS_CA."""

    server: str | None = None
    token: str | None = field(default=None, repr=False)
    token_file: File | None = None
    tls: bool | None = None
    tls_ca: File | None = None
    tls_cert: File | None = None
    tls_key: File | None = None
    tls_name: str | None = None
    insecure: bool | None = None

    def with_environment(self) -> Self:
        found: dict[str, Any] = {}
        for setting in fields(self):
            variable = f"SOM_{setting.name.upper()}"
            text = os.environ.get(variable)
            if not text or getattr(self, setting.name) is not None:
                continue
            is_switch = setting.type == bool | None
            if is_switch and text.lower() not in _SWITCH:
                raise ValueError(f"{variable} must be 1 or 0, not {text!r}")
            found[setting.name] = _SWITCH[text.lower()] if is_switch else text
        if self.token_file:
            found.pop("token", None)
        return replace(self, **found)

    @property
    def uses_tls(self) -> bool:
        return any((self.tls, self.tls_ca, self.tls_cert, self.tls_key, self.tls_name))

    def metadata(self) -> tuple[tuple[str, str], ...]:
        """What every call carries."""
        token = (self.token or "").strip() or self._token_in_file()
        if not token:
            return ()
        # gRPC would quote a bad header, and so the token, in its error.
        if not (token.isascii() and token.isprintable()):
            raise ValueError("a token is made of printable ASCII characters")
        if not (self.uses_tls or self.insecure or is_loopback(self.server or "")):
            raise ValueError(
                f"the token would go to {self.server} in clear text; set tls=True, or "
                "insecure=True if something else encrypts the connection"
            )
        return (("authorization", f"Bearer {token}"),)

    def open_channel(self) -> grpc.Channel:
        assert self.server
        if not self.uses_tls:
            return grpc.insecure_channel(self.server, _CHANNEL_OPTIONS)
        if bool(self.tls_cert) != bool(self.tls_key):
            raise ValueError("mutual TLS needs both tls_cert and tls_key")
        files = (self.tls_ca or _system_roots(), self.tls_key, self.tls_cert)
        roots, key, chain = (Path(file).read_bytes() if file else None for file in files)
        named = [("grpc.ssl_target_name_override", self.tls_name)] if self.tls_name else []
        credentials = grpc.ssl_channel_credentials(roots, key, chain)
        return grpc.secure_channel(self.server, credentials, _CHANNEL_OPTIONS + named)

    def _token_in_file(self) -> str:
        if not self.token_file:
            return ""
        for words in map(str.split, Path(self.token_file).read_text().splitlines()):
            if words and not words[0].startswith("#"):
                return words[0]
        raise ValueError(f"there is no token in {self.token_file}")


def _system_roots() -> str | None:
    """grpcio would otherwise trust a list of its own, without an organisation's authorities."""
    return ssl.get_default_verify_paths().cafile


def is_loopback(address: str) -> bool:
    """Judges by the spelling alone, so an address that is not plainly local counts as remote."""
    if address.startswith("unix:"):
        return True
    host, _, port = address.rpartition(":")
    if not port.isdecimal():
        return False
    try:
        return host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False
