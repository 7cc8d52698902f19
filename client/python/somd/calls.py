"""Any call of the API, made from its descriptor."""

import os
import threading
import time
import uuid
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from types import ModuleType
from typing import Any, TypeVar

import grpc
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode

from somd import v1
from somd.access import Access
from somd.errors import Error, NotFound, Unavailable, error_for
from somd.options import Descriptor, fill
from somd.private_server import PrivateServer
from somd.rows import Parts, Rows, is_read_once, parts_of

Result = TypeVar("Result")

METHODS: dict[str, Descriptor] = {
    method.name: method
    for module in vars(v1).values()
    if isinstance(module, ModuleType)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}

_RETRY_INTERVAL = 0.1
_SECONDS_THAT_SHOW_RECOVERY = 10


class Request:
    """The messages of one call. `tables` are its rows, and a codebook if one follows them."""

    def __init__(self, method: str, tables: Sequence[Rows], options: Mapping[str, Any]) -> None:
        if method not in METHODS:
            raise ValueError(f"there is no call {method}; there are {', '.join(sorted(METHODS))}")
        self.method = METHODS[method]
        self.head: Any = GetMessageClass(self.method.input_type)()
        tables = [table for table in tables if table is not None]
        self._roles = v1.RoleChoices()
        fill(self.head, options, *([self._roles] if tables else []))
        if hasattr(self.head, "request_id") and not self.head.request_id:
            self.head.request_id = uuid.uuid4().hex  # Makes the call safe to repeat.
        self.abandoned = False  # Set from another thread, it ends the call unless all is sent.
        self.repeatable = not any(map(is_read_once, tables))
        self._tables: list[Parts] = [parts_of(table, self._roles) for table in tables]

    def messages(self) -> Iterator[Any]:
        if not self._tables:
            yield self.head
            return
        first = type(self.head)()
        first.CopyFrom(self.head)
        first.rows.roles.MergeFrom(self._roles)
        message = first
        for parts in self._tables:
            for part in parts():
                if self.abandoned:
                    raise Error("the call was abandoned", StatusCode.CANCELLED)
                if message.rows.WhichOneof("source"):
                    if self.method.client_streaming:
                        message.rows.more = True
                        yield message
                        message = type(self.head)()
                    elif part.packed.float32 or part.packed.float64 or part.file.data:
                        _check_has_no_bytes(message.rows, self.method.name)
                message.rows.MergeFrom(part)
            yield message
            message = type(self.head)()


def _check_has_no_bytes(rows: v1.Rows, method: str) -> None:
    if rows.packed.float32 or rows.packed.float64 or rows.file.data:
        raise ValueError(f"these rows are too many for {method}; use a call that streams")


def merged(replies: Iterator[Any]) -> Any:
    """One message with all that a stream held, or None if it held none."""
    whole: Any = next(replies, None)
    if isinstance(whole, v1.FileChunk):
        pieces = [whole.data]
        for reply in replies:
            pieces.append(reply.data)
            whole.MergeFrom(reply)
        whole.data = b"".join(pieces)
        return whole
    for reply in replies:
        whole.MergeFrom(reply)
    return whole


class Connection:
    def __init__(self, access: Access) -> None:
        self.process = os.getpid()
        self._private = None if access.server else PrivateServer()
        if self._private:
            access = Access(self._private.address)
        self.location = str(self._private.folder if self._private else access.server)
        self._metadata = access.metadata()
        self._channel = access.open_channel()
        self._was_reached = self._private is not None

    def close(self) -> None:
        self._channel.close()
        self._private = None

    def run(
        self,
        request: Request,
        consume: Callable[[Iterator[Any]], Result],
        patience: float,
        timeout: float | None = None,
    ) -> Result:
        """Starts the call over if a server that was there goes away, for `patience` seconds."""
        if not request.repeatable:  # Its one try must find the server there.
            self.run(Request("GetStatus", [], {}), merged, patience, timeout)
        give_up = None
        while True:
            began = time.monotonic()
            replies = self._attempt(request, timeout)
            try:
                return consume(replies)
            except NotFound:
                # The attempt that broke off may have done the deleting.
                if give_up is None or not request.method.name.startswith("Delete"):
                    raise
                return consume(iter([]))
            except Unavailable as error:
                if not request.repeatable:
                    raise Unavailable(
                        f"{error}; rows from a pipe cannot be sent twice, so see whether the call "
                        "had its effect, and if not, make it again on a new pipe",
                        StatusCode.UNAVAILABLE,
                    ) from None
                now = time.monotonic()
                if give_up is None or now - began > _SECONDS_THAT_SHOW_RECOVERY:
                    give_up = now + patience
                if not self._was_reached or now >= give_up:
                    raise
            finally:
                replies.close()
            if self._private:
                self._private.revive()
            time.sleep(_RETRY_INTERVAL)

    def _attempt(self, request: Request, timeout: float | None) -> Generator[Any, None, None]:
        method = request.method
        path = f"/{method.containing_service.full_name}/{method.name}"
        codecs = (type(request.head).SerializeToString, _parser(method))
        failures: list[Exception] = []

        def messages() -> Iterator[Any]:
            # gRPC reads these on a thread of its own, and would only log what they raise.
            try:
                yield from request.messages()
            except Exception as failure:
                failures.append(failure)
                started.wait()
                call.cancel()

        # On the wire, a single message is a stream of one.
        started = threading.Event()
        call = self._channel.stream_stream(path, *codecs)(messages(), timeout, self._metadata)
        started.set()
        try:
            for reply in call:
                self._was_reached = True
                yield reply
        except grpc.RpcError as status:
            raise (failures[0] if failures else self._error(status)) from None
        finally:
            call.cancel()

    def _error(self, status: grpc.RpcError) -> Error:
        code, message = status.code(), status.details() or ""
        if code == StatusCode.UNAVAILABLE:
            return error_for(code, f"the server at {self.location} is unavailable: {message}")
        self._was_reached = True
        return error_for(code, message)


def _parser(method: Descriptor) -> Callable[[bytes], Any]:
    return GetMessageClass(method.output_type).FromString
