"""The processes that play a tournament's matches side by side, and end when the command does."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any, TypeVar

from farkle_arena.system.collector import spare_the_collector
from farkle_cli.terminal import CannotRun

Task = TypeVar("Task")
Result = TypeVar("Result")

_TASKS_AHEAD = 100  # For each job. So many can finish while the oldest is held up by a slow bot.
_shared: Any = None  # In a worker, what every task is given.


class _Terminated(SystemExit):
    """Unwinds a task, so that it stops its programs before its worker ends."""


class JobPool:
    """Get it from `job_pool`."""

    def __init__(self, executor: ProcessPoolExecutor, jobs: int) -> None:
        self._executor, self._most_ahead = executor, _TASKS_AHEAD * jobs

    def map(self, work: Callable[[Any, Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """The results of `work(shared, task)`, in the tasks' order."""
        begun: deque[Future[Result]] = deque()
        for task in tasks:
            begun.append(self._executor.submit(_run, work, task))
            if len(begun) > self._most_ahead:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()


@contextmanager
def job_pool(jobs: int, shared: object) -> Iterator[JobPool]:
    """The workers are forked, so they get `shared` and the loaded solver at no cost."""
    spare_the_collector()
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _begin_worker, (shared,)) as executor:
        try:
            executor.submit(int).result()  # They all start now, before a progress bar has a thread running.
            yield JobPool(executor, jobs)
        except BrokenProcessPool:
            raise CannotRun("A job's process was killed. If memory ran out, lower --jobs.") from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _begin_worker(shared: object) -> None:
    global _shared
    _shared = shared
    signal.signal(signal.SIGINT, lambda *_: None)  # SIG_IGN would be passed on to the programs.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _unwind(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # The executor sends another once any worker has ended.
    raise _Terminated


def _run(work: Callable[[Any, Task], Result], task: Task) -> Result:
    try:
        signal.signal(signal.SIGTERM, _unwind)
        try:
            return work(_shared, task)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
    except _Terminated:
        os._exit(1)
