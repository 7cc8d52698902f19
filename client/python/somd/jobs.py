"""Training that runs on the server."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from grpc import StatusCode

from somd import v1
from somd.calls import Request, merged
from somd.errors import Error, error_for
from somd.maps import Map
from somd.options import word_for
from somd.progress import Progress, observer_for
from somd.session import Session


class Job:
    """A job on the server. `info` is its message as it was last seen."""

    def __init__(self, session: Session, info: v1.Job) -> None:
        self._session = session
        self.info = info

    @property
    def id(self) -> int:
        return self.info.id

    @property
    def state(self) -> str:
        """As last seen: queued, running, succeeded, failed or cancelled."""
        return word_for(v1.JobState.DESCRIPTOR, self.info.state)

    def refresh(self) -> None:
        self.info = self._session.call("GetJob", id=self.id)

    def cancel(self) -> None:
        self.info = self._session.call("CancelJob", id=self.id)

    def resume(self) -> None:
        self.info = self._session.call("ResumeJob", id=self.id)

    def wait(self, progress: Progress = None) -> Map:
        """Returns the job's map, or raises its error. An interrupt leaves the job running."""
        with observer_for(progress) as observe:

            def follow(changes: Iterator[v1.Job]) -> None:
                for self.info in changes:
                    observe(self.info)

            self._session.run(Request("WatchJob", [], {"id": self.id}), follow)
        if self.info.HasField("result"):
            return Map(self._session, self.info.result)
        if self.info.HasField("error"):
            code = next(code for code in StatusCode if code.value[0] == self.info.error.code)
            raise error_for(code, f"job {self.id} failed: {self.info.error.message}")
        raise Error(f"job {self.id} was cancelled", StatusCode.CANCELLED)

    def __repr__(self) -> str:
        return f"<somd.Job {self.id}: {self.state}>"


def run_job(session: Session, request: Request, progress: Progress) -> Map:
    """Creates a job and waits for it. Whatever interrupts the wait cancels the job."""
    # On another thread, so that an interrupt cannot lose the id of a job that the server has made.
    with ThreadPoolExecutor(1) as thread:
        created = thread.submit(session.run, request, merged)
        try:
            return Job(session, created.result()).wait(progress)
        except Error:
            raise
        except BaseException:
            request.abandoned = True
            with suppress(Exception):
                Job(session, created.result()).cancel()
            raise
