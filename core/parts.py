"""A job in parts, which several processes can share and a later attempt need not repeat.

Every process runs the same job from its start, so each prepares the same inputs. Where the job
divides, each takes parts from a `Board` until none waits, and reads those that the others did.
One process leads: it offers the parts, and alone goes on to the job's end.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

PartResult = Mapping[str, Any]
"""JSON values and NumPy arrays, nested in any way."""

Compute = Callable[[Sequence[str], Callable[[float], None]], Sequence[PartResult]]
"""Does the named parts, and reports the share of them that is done."""


class Board(Protocol):
    """One process's view of a job's parts, by their names."""

    @property
    def leads(self) -> bool: ...

    def offer(self, names: Sequence[str]) -> None:
        """List these parts, to be taken in this order. Those already listed stay as they are.

        A helper instead makes sure that the leader has, or raises NothingLeftError.
        """

    def finished(self) -> Collection[str]: ...

    def take(self, names: Sequence[str], most: int) -> Sequence[str]:
        """The first of these that wait. They are this process's until it keeps their results."""

    def keep(self, name: str, result: PartResult) -> None: ...

    def fetch(self, name: str) -> PartResult | None:
        """A finished part's result, or None if it cannot be read."""

    def pause(self, awaited: Sequence[str]) -> None:
        """Let a moment pass. Raises NothingLeftError if a helper would wait for these in vain."""


class NothingLeftError(Exception):
    """Ends a helper's run of the job."""


@dataclass(frozen=True)
class Sharing:
    board: Board
    scope: str
    """What results depend on besides the job, such as the device. Only like processes share."""

    def offer(self, names: Iterable[str]) -> None:
        """The sooner this is called, the sooner helpers start on their own preparation."""
        self.board.offer([self.listed(name) for name in names])

    def listed(self, name: str) -> str:
        return f"{self.scope}/{name}"


class Parts:
    """The parts of one step of a job.

    `costs` has them in the order of taking, with their shares of the progress. A part may ask for
    the `result` of an earlier one. `at_once` is how many `compute` should be given together.
    `stow` gives the form in which a result waits for the others, which can take less memory.
    """

    def __init__(
        self,
        sharing: Sharing,
        costs: Mapping[str, float],
        compute: Compute,
        progress: Callable[[str, float], None],
        at_once: int = 1,
        stow: Callable[[PartResult], PartResult] = dict,
    ) -> None:
        sharing.offer(costs)
        self._board, self._listed = sharing.board, sharing.listed
        self._names = {sharing.listed(name): name for name in costs}
        self._costs = {sharing.listed(name): cost for name, cost in costs.items()}
        self._compute, self._progress, self._at_once = compute, progress, at_once
        self._stow = stow
        self._results: dict[str, PartResult] = {}
        self._finished: Collection[str] = ()
        self._reported = 0.0

    def result(self, name: str) -> PartResult:
        self._obtain([self._listed(name)])
        return self._results[self._listed(name)]

    def gather(self, *, is_last_step: bool) -> dict[str, PartResult]:
        """Every part's result. A helper has no use for those of the last step, and stops."""
        try:
            if is_last_step and not self._board.leads:
                while taken := self._board.take(self._missing(self._costs), self._at_once):
                    self._do(taken)
                raise NothingLeftError
            self._obtain(list(self._costs))
        finally:
            # It may refer back to this object, and the cycle would keep the job's arrays alive.
            del self._compute
        return {name: self._results.pop(listed) for listed, name in self._names.items()}

    def _missing(self, wanted: Iterable[str]) -> list[str]:
        return [part for part in wanted if part not in self._results]

    def _obtain(self, wanted: Sequence[str]) -> None:
        while missing := self._missing(wanted):
            self._finished = self._board.finished()
            if arrived := [part for part in missing if part in self._finished]:
                self._read(arrived)
            elif taken := self._board.take(missing, self._at_once):
                self._do(taken)
            else:
                self._report(missing, 0)
                self._board.pause(missing)

    def _read(self, arrived: Sequence[str]) -> None:
        for part in arrived:
            self._report([part], 0)
            if part in self._results:
                continue
            if (result := self._board.fetch(part)) is None:
                self._do([part])
            else:
                self._results[part] = self._stow(result)

    def _do(self, taken: Sequence[str]) -> None:
        self._report(taken, 0)
        names = [self._names[part] for part in taken]
        results = self._compute(names, lambda done: self._report(taken, done))
        for part, result in zip(taken, results, strict=True):
            self._board.keep(part, result)
            self._results[part] = self._stow(result)

    def _report(self, current: Sequence[str], share_done: float) -> None:
        shares = dict.fromkeys(current, share_done)
        shares |= dict.fromkeys([*self._finished, *self._results], 1)
        done = sum(cost * shares.get(part, 0) for part, cost in self._costs.items())
        self._reported = max(self._reported, min(1, done / sum(self._costs.values())))
        self._progress(self._names[current[0]], self._reported)
