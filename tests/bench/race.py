"""Times `som train` and another batch SOM on the same rows, from the same start and radii."""

import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import numpy_som
from harness import Rows, Server, best_of, quantization_error, sample
from workloads import EPOCHS

ERROR_TOLERANCE = 0.005
HEADINGS = ("som, s", "Speed-up", "Error gap")


@dataclass(frozen=True)
class Race:
    their_seconds: float
    our_seconds: float
    error_gap: float  # Our quantization error over theirs, less one.

    @property
    def speedup(self) -> float:
        return self.their_seconds / self.our_seconds

    def cells(self) -> list[str]:
        """Their time, then the figures that go under HEADINGS."""
        times = [f"{self.their_seconds:.3f}", f"{self.our_seconds:.3f}"]
        return [*times, f"{self.speedup:.1f}x", f"{self.error_gap:+.2%}"]


def first_radius(side: int) -> float:
    return side / 4


def linear_phase(side: int) -> str:
    return f"--phase={EPOCHS}:{first_radius(side)}:1"


class Track:
    """Rows that a server already holds, and the codebook of a square map to start from."""

    def __init__(
        self, server: Server, rows: Rows, side: int, repeat: int, start: Rows | None = None
    ) -> None:
        """The start is a sample of the rows unless one is given."""
        self.rows, self.side = rows, side
        self.start = sample(rows, side * side) if start is None else start
        self._server, self._repeat = server, repeat
        self._start_file = server.save("start", self.start)
        server.add_dataset("track", rows)

    def time_som(self, phases: Sequence[str]) -> float:
        """The whole command: it starts, trains, finds the quality and stores the map."""
        flags = [f"--size={self.side}x{self.side}", "--lattice=rect", "--normalize=none"]
        flags += ["--device=cpu", f"--init-from={self._start_file}", *phases]
        return best_of(self._repeat, lambda: self._server.som("train", "track", *flags))[0]

    def race(self, phases: Sequence[str], rival: Callable[[], Rows]) -> Race:
        our_seconds = self.time_som(phases)
        our_error = quantization_error(self.rows, self._server.codebook("track"))
        their_seconds, theirs = best_of(self._repeat, rival)
        return Race(
            their_seconds, our_seconds, our_error / quantization_error(self.rows, theirs) - 1
        )

    def race_numpy(self) -> Race:
        radii = np.linspace(first_radius(self.side), 1, EPOCHS).tolist()
        return self.race(
            [linear_phase(self.side)], lambda: numpy_som.train(self.rows, self.start, radii)
        )


def mean_speedup(races: Iterable[Race]) -> str:
    return f"{statistics.geometric_mean(race.speedup for race in races):.1f}x"


def require_equal_errors(races: dict[str, Race], rival: str) -> None:
    """Times compare only if the maps are equally good. Called last, so that no figure is lost."""
    unequal = [name for name, race in races.items() if not abs(race.error_gap) <= ERROR_TOLERANCE]
    if unequal:
        raise SystemExit(
            f"The quantization error is more than {ERROR_TOLERANCE:.1%} from {rival}'s on: "
            + ", ".join(unequal)
        )
