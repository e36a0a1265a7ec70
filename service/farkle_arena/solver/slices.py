"""Long work as a generator that yields between slices, so that a worker can serve its bots meanwhile."""

from _thread import RLock
from collections.abc import Callable, Generator
from typing import Generic, TypeVar

Report = TypeVar("Report")
Result = TypeVar("Result")

Sliced = Generator[None, None, Result]


def finish(
    work: Generator[Report, None, Result], progress: Callable[[Report], object] | None = None
) -> Result:
    """The result of sliced work. `progress` is called after each slice, with what the slice yielded."""
    while True:
        try:
            report = next(work)
        except StopIteration as end:
            result: Result = end.value
            return result
        if progress:
            progress(report)


def reporting(report: Report, work: Generator[object, None, Result]) -> Generator[Report, None, Result]:
    """The same work, yielding `report` after each slice."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            result: Result = end.value
            return result
        yield report


class Shared(Generic[Result]):
    """Sliced work that is done once, however many matches, requests or threads wait for its result.

    Each of them takes it a slice further, so nobody waits for one that has gone away.
    """

    def __init__(self, start: Callable[[], Sliced[Result]]) -> None:
        self._start = start
        self._work: Sliced[Result] | None = None
        self._done = False
        # gevent patches the locks of `threading`, and those can deadlock when two real threads share them.
        self._lock = RLock()

    def making(self) -> Sliced[Result]:
        while not self._done:
            self._advance()
            yield
        return self._result

    @property
    def result(self) -> Result:
        """What is left of the work is done in one piece."""
        return self._result if self._done else finish(self.making())

    def _advance(self) -> None:
        with self._lock:
            if self._done:
                return
            # A generator that has raised is spent, so it is kept only after a whole slice.
            work, self._work = self._work or self._start(), None
            try:
                next(work)
                self._work = work
            except StopIteration as end:
                self._result: Result = end.value
                self._done = True
