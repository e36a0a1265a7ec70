"""Owners and their tokens. Only a token's digest is stored."""

import hmac
import secrets
from typing import Literal

from farkle_arena.store.core import keys
from farkle_arena.store.core.database import Command, Database, Guard, retried
from farkle_arena.store.core.errors import NotFound

ADMIN = "admin"  # The owner of whatever the admin token makes.


def is_owner_id(text: str) -> bool:
    return text == ADMIN or keys.is_id(text)


def matches_digest(secret: str, digest: str) -> bool:
    return hmac.compare_digest(keys.digest(secret), digest)


def issue_token(owner_id: str) -> tuple[str, Command]:
    """A token, and the command that makes it the owner's only one."""
    token = f"{owner_id}.{secrets.token_urlsafe(32)}"
    return token, ("HSET", keys.OWNERS, owner_id, keys.digest(token))


def no_such_owner() -> NotFound:
    return NotFound("owner", "/v1/owners, or owner_id on one of the owner's bots")


class Owners:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self) -> tuple[str, str]:
        owner_id = keys.new_id("owner")
        return owner_id, self._save_token(owner_id)

    def reissue(self, owner_id: str) -> str:
        if owner_id == ADMIN:
            raise no_such_owner()
        return retried(lambda: self._save_token(owner_id, self.existing(owner_id)))

    def identify(self, token: str) -> str | None:
        """The owner whose token this is."""
        owner_id = token.partition(".")[0]
        stored = self._database.redis.hget(keys.OWNERS, owner_id) if keys.is_id(owner_id) else None
        return owner_id if stored and matches_digest(token, stored.decode()) else None

    def existing(self, owner_id: str) -> Guard:
        """The guard that an owner has not been deleted, for a commit that gives them something new."""
        stored = self._database.redis.hget(keys.OWNERS, owner_id)
        if stored is None and owner_id != ADMIN:
            raise no_such_owner()
        return keys.OWNERS, owner_id, stored

    def count(
        self, owner_id: str, what: Literal["bots", "tournaments", "storage", "loans"]
    ) -> tuple[int, Guard]:
        """One of an owner's counts, and the guard that it has not changed.

        `loans` only grows: it counts each time that another owner has borrowed one of this owner's bots.
        """
        stored = self._database.redis.hget(keys.owner(owner_id), what)
        return int(stored or 0), (keys.owner(owner_id), what, stored)

    def _save_token(self, owner_id: str, *guards: Guard) -> str:
        token, save = issue_token(owner_id)
        self._database.commit(guards, [save])
        return token
