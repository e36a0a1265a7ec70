"""Owners and their tokens. Only a token's digest is stored."""

import hmac
import secrets
import time
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from farkle_arena.store.core import keys
from farkle_arena.store.core.database import Command, Database, Guard, retried
from farkle_arena.store.core.errors import NotFound

ADMIN = "admin"  # The owner of whatever the admin token makes.
_READ_AT_ONCE = 1000


class Holdings(NamedTuple):
    """What one owner keeps in the arena."""

    owner_id: str
    bots: int
    tournaments: int
    ladders: int
    storage: int


def is_owner_id(text: str) -> bool:
    return text == ADMIN or keys.is_id(text)


def matches_digest(secret: str, digest: str) -> bool:
    return hmac.compare_digest(keys.digest(secret), digest)


def issue_token(owner_id: str) -> tuple[str, Command]:
    """A token, and the command that makes it the owner's only one."""
    token = f"{owner_id}.{secrets.token_urlsafe(32)}"
    return token, ("HSET", keys.OWNERS, owner_id, keys.digest(token))


def _bots_to_delete(owner_id: str) -> str:
    """A copy of the owner's index of bots. Deleting a bot takes several commits, and it outlasts them all."""
    return f"{keys.owner_bots(owner_id)}:to-delete"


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
        self, owner_id: str, what: Literal["bots", "tournaments", "storage", "loans", "ladders_opened"]
    ) -> tuple[int, Guard]:
        """One of an owner's counts, and the guard that it has not changed.

        `loans` only grows: it counts each time that another owner has borrowed one of this owner's bots.
        """
        stored = self._database.redis.hget(keys.owner(owner_id), what)
        return int(stored or 0), (keys.owner(owner_id), what, stored)

    def holdings(self) -> Iterator[Holdings]:
        """Of the admin and every owner."""
        redis = self._database.redis
        ids = [ADMIN, *{one.decode() for one, _ in redis.hscan_iter(keys.OWNERS, count=_READ_AT_ONCE)}]
        for first in range(0, len(ids), _READ_AT_ONCE):
            some, pipeline = ids[first : first + _READ_AT_ONCE], redis.pipeline(transaction=False)
            for owner_id in some:
                pipeline.hmget(keys.owner(owner_id), "bots", "storage")
                pipeline.zcard(keys.owner_tournaments(owner_id)).zcard(keys.owner_ladders(owner_id))
            replies = iter(pipeline.execute())
            for owner_id in some:
                (bots, storage), tournaments, ladders = islice(replies, 3)
                yield Holdings(owner_id, int(bots or 0), tournaments, ladders, int(storage or 0))

    def begin_deletion(self, owner_id: str) -> None:
        """End the owner's token, and record that the rest is to be deleted. It may have begun already."""
        if self._database.redis.hexists(keys.DELETED_OWNERS, owner_id):
            return
        self.existing(owner_id)
        to_delete = _bots_to_delete(owner_id)
        commands: list[Command] = [
            ("HDEL", keys.OWNERS, owner_id),
            ("HSETNX", keys.DELETED_OWNERS, owner_id, time.time()),
            ("ZUNIONSTORE", to_delete, 2, to_delete, keys.owner_bots(owner_id)),
        ]
        self._database.commit([], commands)

    def bots_to_delete(self, owner_id: str) -> list[str]:
        """The ids of the bots that the owner had when their deletion began."""
        return [one.decode() for one in self._database.redis.zrange(_bots_to_delete(owner_id), 0, -1)]

    def deletions_begun_before(self, moment: float) -> list[str]:
        begun = self._database.redis.hgetall(keys.DELETED_OWNERS)
        return [owner_id.decode() for owner_id, began_at in begun.items() if float(began_at) < moment]

    def end_deletion(self, owner_id: str) -> None:
        """Delete the keys that are still named after the owner or their bots, and the deletion's record."""
        redis = self._database.redis
        bot_ids = {bot_id.encode() for bot_id in self.bots_to_delete(owner_id)}
        for key in redis.scan_iter("farkle:bot:*", count=_READ_AT_ONCE) if bot_ids else ():
            if key.split(b":")[2] in bot_ids:
                redis.unlink(key)
        for key in redis.scan_iter(f"{keys.owner(owner_id)}*", count=_READ_AT_ONCE):
            redis.unlink(key)
        redis.hdel(keys.DELETED_OWNERS, owner_id)

    def _save_token(self, owner_id: str, *guards: Guard) -> str:
        token, save = issue_token(owner_id)
        self._database.commit(guards, [save])
        return token
