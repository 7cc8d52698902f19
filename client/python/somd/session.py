"""A client's connection, and the shapes of call that its methods are made of."""

import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeVar

from somd.access import Access, File
from somd.calls import Connection, Request, merged
from somd.rows import Rows

Result = TypeVar("Result")


class Session:
    def __init__(self, access: Access, patience: float) -> None:
        self._access = access
        self._patience = patience
        self._lock = threading.RLock()  # A finalizer may make a call at any moment.
        self._connection: Connection | None = None

    @property
    def location(self) -> str:
        """The server's address, or the private server's folder."""
        return self._connected().location

    def call(self, method: str, /, rows: Rows = None, **options: Any) -> Any:
        """Makes any call of the API, such as "CountHits". A streamed reply comes as one message.

        `options` are the request's fields, and those of the rows' roles.
        """
        return self.run(Request(method, [rows], options), merged)

    def run(self, request: Request, consume: Callable[[Iterator[Any]], Result]) -> Result:
        """Gives the replies to `consume`, and again from the start if the server restarts."""
        return self._connected().run(request, consume, self._patience)

    def close(self) -> None:
        """Lets go of the server. A further call connects again."""
        with self._lock:
            connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __getstate__(self) -> tuple[Access, float]:
        # A pickle may be handed on, so it holds no token.
        return replace(self._access, token=None), self._patience

    def __setstate__(self, state: tuple[Access, float]) -> None:
        Session.__init__(self, *state)

    def _connected(self) -> Connection:
        with self._lock:
            if self._connection is None or self._connection.process != os.getpid():
                self._connection = Connection(self._access.with_environment())
            return self._connection

    def _pages(self, method: str, field: str, **options: Any) -> list[Any]:
        page = self.call(method, **options)
        items = list(getattr(page, field))
        while page.next_page_token:
            page = self.call(method, page_token=page.next_page_token, **options)
            items += getattr(page, field)
        return items


def saved_to(path: File, private: bool = False) -> Callable[[Iterator[Any]], None]:
    """Takes a stream of chunks. The file appears whole, and an earlier one stays until then.

    It has that one's permissions. A new file that is `private` is for its owner alone.
    """

    def save(chunks: Iterator[Any]) -> None:
        target = Path(path).resolve()
        with tempfile.TemporaryDirectory(prefix=".som-", dir=target.parent) as folder:
            with Path(folder, target.name).open("wb") as file:
                file.writelines(chunk.data for chunk in chunks)
            if target.exists():
                shutil.copymode(target, file.name)
            elif private:
                Path(file.name).chmod(0o600)
            Path(file.name).replace(target)

    return save


def with_file(path: File, options: dict[str, Any]) -> dict[str, Any]:
    """`options` with the kind of file, which the ending of `path` gives unless `format` does."""
    others = {name: value for name, value in options.items() if name != "format"}
    return {"file": {"name": os.fspath(path), "format": options.get("format")}, **others}
