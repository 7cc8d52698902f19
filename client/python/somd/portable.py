"""A map that lives in this process, and is on a server only while it is in use there."""

import os
import time
import uuid
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, Self

from somd import v1
from somd.calls import Request, merged
from somd.client import Client
from somd.errors import Error, NotFound
from somd.maps import Map
from somd.rows import Rows, file_parts

_PREFIX = "python-estimator-"
_SECONDS_TO_STALE = 24 * 3600
_SECONDS_TO_DELETE = 5


def _temporary_name() -> str:
    return _PREFIX + uuid.uuid4().hex


class PortableMap(Map):
    """Holds its map file, and imports it whenever the server lacks the map.

    The server's copy is deleted with this object.
    """

    def __init__(self, client: Client, info: v1.Map, file: bytes) -> None:
        super().__init__(client, info)
        self.client = client
        self.file = file
        self._is_imported = False

    @classmethod
    def train(cls, client: Client, rows: Rows, **options: Any) -> Self:
        _sweep(client)
        return cls._take_over(client, client.train(rows, _temporary_name(), **options).info)

    @classmethod
    def _take_over(cls, client: Client, info: v1.Map) -> Self:
        portable = cls(client, info, b"")
        portable._own(info)
        portable.file = map_file(Map(client, info))
        return portable

    @property
    def reference(self) -> str:
        if not self._is_imported:
            self._own(self.copy_to(self.client, _temporary_name()).info)
        return super().reference

    def copy_to(self, client: Client, name: str) -> Map:
        return client.import_map(name, file_parts("map.som", self.file))

    def __repr__(self) -> str:
        return repr(Map(self.client, self.info))

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.client, self.info.SerializeToString(), self.file)

    def _own(self, info: v1.Map) -> None:
        self.info = info
        self._is_imported = True
        weakref.finalize(self, _delete, self.client, self.reference, os.getpid())

    def _ask(
        self,
        method: str,
        rows: Rows,
        options: dict[str, Any],
        consume: Callable[[Iterator[Any]], Any] = merged,
    ) -> Any:
        try:
            return super()._ask(method, rows, options, consume)
        except NotFound:
            self._is_imported = False
            return super()._ask(method, rows, options, consume)

    def _revised(self, info: v1.Map) -> Self:
        return self._take_over(self.client, info)


def map_file(stored: Map) -> bytes:
    file: bytes = stored._ask("ExportMap", None, {"whole": True}).data
    return file


def _restore(client: Client, info: bytes, file: bytes) -> PortableMap:
    return PortableMap(client, v1.Map.FromString(info), file)


def _delete(client: Client, reference: str, owner: int) -> None:
    # The collector may run this anywhere, so it does not wait for a restart.
    if os.getpid() == owner:
        with suppress(Error, OSError):
            request = Request("DeleteMap", [], {"name": reference})
            client._connected().run(request, merged, patience=0, timeout=_SECONDS_TO_DELETE)


_swept: weakref.WeakSet[Client] = weakref.WeakSet()


def _sweep(client: Client) -> None:
    """Deletes what killed processes have left. A live owner just imports its map again."""
    if client in _swept:
        return
    for stored in client.maps():
        age = time.time() - stored.info.create_time.seconds
        if stored.info.name.startswith(_PREFIX) and age > _SECONDS_TO_STALE:
            with suppress(NotFound):
                client.delete_map(stored.info.name)
    _swept.add(client)


def default_client() -> Client:
    """One for all the estimators, for as long as the environment names the same server."""
    return _client_for(frozenset(each for each in os.environ.items() if each[0].startswith("SOM_")))


@cache
def _client_for(_environment: frozenset[tuple[str, str]]) -> Client:
    return Client()
