"""Making and listing owners, and replacing their tokens."""

from dataclasses import dataclass, field

from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.bots.owners import Holdings

from .actors import Actor
from .admission import admit_new_owner


@dataclass(frozen=True)
class Credentials:
    """An owner with a new token. Only its digest is stored, so it can be shown this once."""

    id: str
    token: str = field(repr=False)


def create(store: Store, settings: Settings, actor: Actor) -> Credentials:
    admit_new_owner(settings, actor)
    return Credentials(*store.owners.create())


def reissue_token(store: Store, actor: Actor, owner_id: str) -> Credentials:
    actor.require_admin("Only the admin may reissue a token.")
    return Credentials(owner_id, store.owners.reissue(owner_id))


def largest(store: Store, actor: Actor) -> list[Holdings]:
    """Every owner and the admin, by storage and then by bots."""
    actor.require_admin("Only the admin may list the owners.")
    return sorted(store.owners.holdings(), key=lambda one: (-one.storage, -one.bots, one.owner_id))
