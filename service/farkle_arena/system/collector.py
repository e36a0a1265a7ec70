"""How often each kind of process has Python look for garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_SELDOM = 50_000  # New objects between two collections.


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
    """For the API: have the collector walk all of the process's objects a hundred times less often.

    Such a pass stops every thread, and long reads, which hold many objects, would cause one each second.
    """
    young, middle, old = gc.get_threshold()
    gc.set_threshold(young, middle, 100 * old)
