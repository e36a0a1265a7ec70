"""Loads the solver so that no interruption can spoil it."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache


def load_solver() -> None:
    """Import numba and load the kernels, once.

    Numba stays broken if Ctrl-C or a deadline interrupts its start-up. Both stop only the calling thread,
    so another thread does the loading, and finishes it whatever happens to this one.
    """
    _loading().result()


@cache
def _loading() -> Future[None]:
    loader = ThreadPoolExecutor(1)
    loading = loader.submit(_load)
    loader.shutdown(wait=False)
    return loading


def _load() -> None:
    from farkle_arena.solver.coach import warm_up

    warm_up()
