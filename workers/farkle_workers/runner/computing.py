"""Runs the solver's sliced work on the event loop."""

import asyncio
from collections.abc import Generator
from typing import Any, TypeVar

Result = TypeVar("Result")


async def computed(work: Generator[Any, None, Result]) -> Result:
    """The result of sliced work. Everything else that is ready runs between two slices."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            result: Result = end.value
            return result
        await asyncio.sleep(0)
