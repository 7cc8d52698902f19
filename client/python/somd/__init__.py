"""The client of somd, a Self-Organizing Map service.

`Client` has the whole API, and `SOM` is a scikit-learn estimator. The server does all the work.
"""

from typing import TYPE_CHECKING

from somd import v1
from somd.client import Client
from somd.display import Page, Picture, Table
from somd.errors import Error, InvalidArgument, Note, NotFound, Unavailable
from somd.jobs import Job
from somd.maps import Map
from somd.rows import Files

__all__ = [
    "SOM",
    "Client",
    "Error",
    "Files",
    "InvalidArgument",
    "Job",
    "Map",
    "NotFound",
    "Note",
    "Page",
    "Picture",
    "Table",
    "Unavailable",
    "v1",
]

if TYPE_CHECKING:
    from somd.estimator import SOM
else:

    def __getattr__(name: str) -> object:
        # scikit-learn takes a second to import, which users of `Client` alone are spared.
        if name != "SOM":
            raise AttributeError(f"module 'somd' has no attribute {name!r}")
        from somd.estimator import SOM

        return SOM
