"""Shows how far a job is."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from tqdm import tqdm

from somd import v1
from somd.options import word_for

Observer: TypeAlias = Callable[[v1.Job], object]
Progress: TypeAlias = bool | Observer | None
"""Whether to show a bar, or a function to call with the job. None: a bar if someone is watching."""

_QUIET_SECONDS = 0.5


@contextmanager
def observer_for(progress: Progress) -> Iterator[Observer]:
    if callable(progress):
        yield progress
    elif progress:
        yield from _bar(delay=0)
    elif progress is None and _is_watched():
        yield from _bar(delay=_QUIET_SECONDS)
    else:
        yield lambda _: None


def _is_watched() -> bool:
    """The workers of a grid search share a terminal, so they keep quiet."""
    is_interactive = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return is_interactive and multiprocessing.parent_process() is None


def _bar(delay: float) -> Iterator[Observer]:
    with tqdm(unit="epoch", delay=delay, miniters=0) as bar:

        def show(job: v1.Job) -> None:
            bar.set_description(word_for(v1.JobState.DESCRIPTOR, job.state), refresh=False)
            if job.progress.epochs_done:
                bar.total = job.progress.epochs_total
                bar.set_postfix(error=job.progress.last_epoch.quantization_error, refresh=False)
            bar.update(job.progress.epochs_done - bar.n)

        yield show
