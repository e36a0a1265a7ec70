"""How often each kind of process has Python look for garbage."""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

_SELDOM = 50_000  # New objects between two collections.
_FULL_COLLECTION_SECONDS = 60.0


@contextmanager
def loading() -> Iterator[None]:
    """Collect seldom. Nearly all that a part loads stays, so walking it again and again is wasted."""
    usual = gc.get_threshold()
    gc.set_threshold(_SELDOM)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def spare_the_collector() -> None:
    """For a process that plays matches, once it has loaded everything.

    Games make many small objects and no cycles, so collecting as often as usual is wasted. Freezing also
    stops each forked worker's collector from touching, and so copying, its parent's memory.
    """
    gc.freeze()
    gc.set_threshold(_SELDOM)


def space_out_full_collections() -> None:
    """For the API: have the collector walk all of the process's objects once a minute at most.

    Such a pass stops every thread, and long reads, which hold many objects, would cause one each second.
    """
    young, middle, usual = gc.get_threshold()
    due = 0.0

    def set_threshold(_phase: str, collection: dict[str, int]) -> None:
        nonlocal due
        if collection["generation"] == 2:
            due = time.monotonic() + _FULL_COLLECTION_SECONDS
        gc.set_threshold(young, middle, usual if time.monotonic() >= due else 2**31 - 1)

    gc.callbacks.append(set_threshold)
