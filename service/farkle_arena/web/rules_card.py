"""The rules card's filters are now among those of `web.words`."""

from collections.abc import Callable

FILTERS: dict[str, Callable[..., object]] = {}
