"""What an arena's settings let in: registrations, requests for advice, and the rate of writes."""

from collections.abc import Callable
from ipaddress import ip_address, ip_network

from farkle_arena.settings import Settings
from farkle_arena.store import Store

from .actors import Actor, is_admin_token
from .errors import Forbidden
from .rates import HOUR, MINUTE, limit_rate

OWNER_DELETIONS_AN_HOUR = 60


def admit_new_owner(settings: Settings, actor: Actor) -> None:
    if settings.registration == "admin":
        actor.require_admin("Registration is closed on this arena. Ask its admin.")


def admit_advice(settings: Settings, read_token: Callable[[], str | None]) -> None:
    """Advice needs no Redis, so no owner is looked up. While it is open, the token is not even read."""
    if settings.advice != "admin":
        return
    if (token := read_token()) is None:
        Actor().require_token("the admin's")
    elif not is_admin_token(settings, token):
        raise Forbidden("Advice is kept for the admin on this arena.")


def admit_write(store: Store, settings: Settings, actor: Actor, address: str | None) -> None:
    """Count a write against its owner's rate, then against its address's.

    In that order, one runaway script cannot lock out a class that shares an address.
    """
    if actor.is_admin:
        return
    if actor.owner_id:
        _count_write(store, "owner", actor.owner_id, settings.max_writes_per_owner)
    _count_write(store, "address", _network_of(address or "unknown"), settings.max_writes_per_address)


def admit_owner_deletion(store: Store, actor: Actor, address: str | None) -> None:
    """Each deletion scans Redis's keys, and anyone may be able to make owners to delete."""
    if not actor.is_admin:
        rule = f"One address may delete {OWNER_DELETIONS_AN_HOUR} owners in an hour."
        network = _network_of(address or "unknown")
        limit_rate(store, f"deletion {network}", OWNER_DELETIONS_AN_HOUR, HOUR, rule)


def _count_write(store: Store, kind: str, who: str, most: int) -> None:
    limit_rate(store, f"{kind} {who}", most, MINUTE, f"One {kind} may make {most} writes a minute.")


def _network_of(client: str) -> str:
    """One IPv6 customer has a whole /64 to send from."""
    try:
        address = ip_address(client)
    except ValueError:
        return client
    if address.version == 4 or address.ipv4_mapped:
        return str(address)
    return str(ip_network((int(address), 64), strict=False))
