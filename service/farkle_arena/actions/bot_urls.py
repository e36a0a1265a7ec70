"""Checks a URL that the arena is asked to call. Workers check the address again as each socket opens."""

import threading

from farkle_arena.bots.addresses import LOCAL, BotNetworks, is_loopback, look_up
from farkle_arena.bots.terms import host_of
from farkle_arena.wire import BadValue

_RESOLVE_SECONDS = 2.0


def check_url(networks: BotNetworks, url: str, field: str = "url") -> None:
    """Refuse a URL that cannot be called, or that leads only to addresses outside `networks`."""
    try:
        addresses = resolve(host_of(url))
    except ValueError as error:
        raise BadValue(field, str(error)) from None
    # A name that does not resolve yet is let through, since no socket opens unchecked.
    if addresses and not any(map(networks.allows, addresses)):
        problem = f"leads to an address where bots may not be. FARKLE_BOT_NETWORKS allows: {networks}"
        if LOCAL in networks.zones and any(map(is_loopback, addresses)):
            problem = (
                "leads to the arena's own machine. FARKLE_BOT_NETWORKS allows that only in a request made on "
                "that machine, with no tunnel or proxy between"
            )
            problem += ". Run a bot on your own machine with connect.py" if field == "url" else ""
        raise BadValue(field, problem, "blocked_address")


def resolve(host: str) -> list[str]:
    """A host's addresses, or none if the resolver is slow: it has no timeout of its own."""
    found: list[str] = []
    thread = threading.Thread(target=lambda: found.extend(look_up(host)), daemon=True)
    thread.start()
    thread.join(_RESOLVE_SECONDS)
    return list(found)
