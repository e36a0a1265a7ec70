"""Runs long computations off the thread that serves requests, so that quick requests do not wait for them."""

from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")
Runner = Callable[[Callable[[], Any]], Any]


def _call(compute: Callable[[], Result]) -> Result:
    return compute()


_runner: Runner = _call


def long_read(compute: Callable[[], Result]) -> Result:
    """Return what `compute` returns, or raise what it raises. Under `farkle serve` it runs in another thread.

    `compute` may use the store, the settings and a request that has already been parsed. It must not read the
    request's body, whose socket belongs to the serving thread. It must not call `shared` or `computing`
    either, because it would hold one of the few threads while it waited for a read that needs another.
    """
    result: Result = _runner(compute)
    return result


def run_long_reads_with(runner: Runner) -> None:
    """For a server that serves all its requests on one thread. Without this, long reads run in place."""
    global _runner
    _runner = runner
