"""The user's own somd, which `som hold` finds or starts, and keeps from exiting."""

import os
import shutil
import subprocess
import sys
import weakref
from pathlib import Path
from subprocess import PIPE

from grpc import StatusCode

from somd.errors import error_for


class PrivateServer:
    """A claim on the server, which ends with this object or this process."""

    def __init__(self) -> None:
        self.folder = self._claim()
        # Through a descriptor, as a socket's path may not pass 107 bytes.
        descriptor = os.open(self.folder, os.O_RDONLY | os.O_DIRECTORY)
        weakref.finalize(self, os.close, descriptor)
        self.address = f"unix:/proc/self/fd/{descriptor}/socket"

    def revive(self) -> None:
        """Starts the server again if it has died."""
        release_earlier = self._release
        self._claim(SOM_HOME=str(self.folder.parent))
        release_earlier()

    def _claim(self, **environment: str) -> Path:
        program = shutil.which("som", path=Path(sys.executable).parent) or shutil.which("som")
        if program is None:
            advice = "put som and somd on the PATH, or name a server in SOM_SERVER"
            raise error_for(StatusCode.UNAVAILABLE, f"cannot start a private server; {advice}")
        holder = subprocess.Popen(
            [program, "hold"],
            env={**os.environ, "SOM_SERVER": "", **environment},
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            start_new_session=True,  # Out of the reach of Ctrl-C.
        )
        assert holder.stdout
        folder = os.fsdecode(holder.stdout.readline()).removesuffix("\n")
        if not folder:
            complaint = os.fsdecode(holder.communicate()[1]).strip()
            raise error_for(StatusCode.UNAVAILABLE, complaint.removeprefix("som: "))
        self._release = weakref.finalize(self, _end, holder, os.getpid())
        return Path(folder).absolute()


def _end(holder: subprocess.Popen[bytes], owner: int) -> None:
    # A fork shares the pipe, so it must not end the claim, nor be waited for to close its copy.
    if os.getpid() == owner:
        holder.terminate()
        holder.communicate()
