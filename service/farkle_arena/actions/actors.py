"""Who is asking, and the checks of who they are that every action shares."""

import hmac
from dataclasses import dataclass

from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.bots.owners import ADMIN
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.core import keys

from .errors import Forbidden, Unidentified


@dataclass(frozen=True)
class Actor:
    """Whoever asks for something: an owner, the admin, or someone with no token."""

    owner_id: str | None = None

    @property
    def is_admin(self) -> bool:
        return self.owner_id == ADMIN

    def acts_for(self, *owner_ids: str | None) -> bool:
        """Whether this is one of these owners, or the admin."""
        return self.owner_id is not None and self.owner_id in (ADMIN, *owner_ids)

    def require_token(self, whose: str = "an owner's") -> str:
        """The actor's owner id."""
        if self.owner_id is None:
            detail = f"This takes {whose} token, as `Authorization: Bearer TOKEN`."
            raise Unidentified("token_required", detail)
        return self.owner_id

    def require(self, whom: str, *owner_ids: str | None) -> None:
        """Refuse all but these owners and the admin. `whom` is the owners in words."""
        self.require_token()
        if not self.acts_for(*owner_ids):
            raise Forbidden(f"Only {whom} or the admin may do this.")

    def require_admin(self, refusal: str) -> None:
        if self.require_token("the admin's") != ADMIN:
            raise Forbidden(refusal)


def own_bot(store: Store, actor: Actor, reference: str, house_refusal: str) -> RegisteredBot:
    """A bot that the actor may act for. Nobody may for a house bot, and `house_refusal` says why."""
    bot = store.bots.get(reference)
    if bot.house:
        raise Forbidden(house_refusal)
    actor.require("the bot's owner", bot.owner_id)
    return bot


def is_admin_token(settings: Settings, token: str) -> bool:
    """Needs no Redis."""
    admin_token = settings.admin_token
    return bool(admin_token and hmac.compare_digest(keys.digest(token), keys.digest(admin_token)))


def identify(store: Store, settings: Settings, token: str) -> Actor:
    """The actor whose token this is."""
    if owner_id := ADMIN if is_admin_token(settings, token) else store.owners.identify(token):
        return Actor(owner_id)
    raise Unidentified("invalid_token", "This token is not known here. The admin can reissue a lost one.")
