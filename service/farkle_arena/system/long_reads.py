"""Runs long computations off the thread that serves requests, so that quick requests do not wait for them."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

Result = TypeVar("Result")
Runner = Callable[[Callable[[], Any]], Any]


def _call(compute: Callable[[], Result]) -> Result:
    return compute()


_runner: Runner = _call
_inside = ContextVar("inside a long read", default=False)


def long_read(compute: Callable[[], Result]) -> Result:
    """Return what `compute` returns, or raise what it raises. Under `farkle serve` it runs in another thread.

    Long reads take that thread in turn, so split work that lasts for seconds, as an export does by game.
    `compute` may use the store, the settings and a request that has already been parsed. It must not read the
    request's body or wait for a lock of `threading`, because gevent ties both to the serving thread.
    """
    token = _inside.set(True)
    try:
        result: Result = _runner(compute)
        return result
    finally:
        _inside.reset(token)


def forbid_in_long_read(what: str) -> None:
    """Raises in tests too, where long reads run in place and the mistake would otherwise go unnoticed."""
    if _inside.get():
        raise RuntimeError(f"A long read must not wait for {what}, which needs the same thread.")


def run_long_reads_with(runner: Runner) -> None:
    """For a server that serves all its requests on one thread. Without this, long reads run in place."""
    global _runner
    _runner = runner
