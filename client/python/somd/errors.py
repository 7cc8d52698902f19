"""What a call raises, and warns of."""

import warnings
from collections.abc import Iterable

from grpc import StatusCode


class Error(Exception):
    """A call or a job that failed. `code` is its gRPC status code."""

    def __init__(self, message: str, code: StatusCode = StatusCode.UNKNOWN) -> None:
        super().__init__(message)
        self.code = code


class InvalidArgument(Error, ValueError):
    """Rows, an option or a name that the server refuses."""


class NotFound(Error, LookupError):
    """There is no such dataset, map or job."""


class Unavailable(Error, ConnectionError):
    """The server cannot be reached or started."""


class Note(UserWarning):
    """Something to know about a result, such as a column that is not a feature."""


def error_for(code: StatusCode, message: str) -> Error:
    kinds = {
        StatusCode.INVALID_ARGUMENT: InvalidArgument,
        StatusCode.NOT_FOUND: NotFound,
        StatusCode.UNAVAILABLE: Unavailable,
    }
    return kinds.get(code, Error)(message, code)


def warn_of(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, Note, stacklevel=3)
