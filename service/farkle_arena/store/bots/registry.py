"""Registered bots and the house bots."""

import base64
import secrets
import time
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from farkle_arena.bots.terms import DEFAULT_CONCURRENCY, DEFAULT_VERSION, BotKind
from farkle_arena.solver.house import HOUSE_BOTS
from farkle_arena.store.core import keys
from farkle_arena.store.core.codec import decode, encode, from_fields
from farkle_arena.store.core.database import EVEN_IF_FULL, Command, Database, Guard, retried
from farkle_arena.store.core.errors import Conflict, NotFound

from .faults import Faults
from .owners import issue_token


@dataclass(frozen=True)
class RegisteredBot:
    """A house bot has an id and a name alone. `created_at` orders the list, house bots first."""

    id: str
    name: str
    owner_id: str | None = None
    url: str | None = field(default=None, repr=False)
    signing_secret: str | None = field(default=None, repr=False)
    max_concurrency: int = DEFAULT_CONCURRENCY
    batch_size: int = 1
    created_at: float = 0.0
    connected: bool = False  # It polls for its calls, and has no URL.
    old_secret: str | None = field(default=None, repr=False)
    old_secret_until: float = 0.0
    version: str | None = DEFAULT_VERSION  # None only in an entrant that was stored before bots had versions.
    url_given_locally: bool = False  # The request that set its URL came from the arena's own machine.

    @property
    def kind(self) -> BotKind:
        return "connected" if self.connected else "house" if self.url is None else "http"

    @property
    def house(self) -> bool:
        return self.kind == "house"

    def secrets_at(self, now: float) -> tuple[str, ...]:
        """The secrets that its calls are signed with."""
        old = self.old_secret if now < self.old_secret_until else None
        return tuple(secret for secret in (self.signing_secret, old) if secret)


# Earlier releases did not record `url_given_locally`, and their bots on loopback must keep playing.
OLD_BOT_DEFAULTS = {"url_given_locally": True}


def pack_bot(bot: RegisteredBot) -> bytes:
    return encode(bot)


def unpack_bot(packed: bytes) -> RegisteredBot:
    return from_fields(RegisteredBot, OLD_BOT_DEFAULTS | decode(packed))


_HOUSE = {
    name: RegisteredBot(name, name, created_at=float(index)) for index, name in enumerate(HOUSE_BOTS, 1)
}


def new_signing_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def folded(name: str) -> str:
    """The form in which names must differ: without case, invisible characters or repeated spaces."""
    visible = "".join(character for character in name if unicodedata.category(character) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().split())


def _name_field(name: str) -> str:
    return keys.digest(folded(name))


class Bots:
    def __init__(self, database: Database) -> None:
        self._database, self._redis = database, database.redis
        self._faults = Faults(database)

    def many(self, ids: Sequence[str]) -> dict[str, RegisteredBot]:
        """Those of the bots that still exist."""
        stored = self._redis.hmget(keys.BOTS, ids) if ids else []
        found = [
            unpack_bot(record) if record else _HOUSE.get(bot_id)
            for bot_id, record in zip(ids, stored, strict=True)
        ]
        return {bot.id: bot for bot in found if bot}

    def find(self, id_or_name: str) -> RegisteredBot | None:
        if folded(id_or_name) in _HOUSE:
            return _HOUSE[folded(id_or_name)]
        named = self._redis.hget(keys.BOT_NAMES, _name_field(id_or_name))
        bot_id = named.decode() if named else id_or_name
        return self.many([bot_id]).get(bot_id)

    def get(self, id_or_name: str) -> RegisteredBot:
        if bot := self.find(id_or_name):
            return bot
        raise NotFound("bot", "/v1/bots")

    def page(self, after: float | None, count: int, owner_id: str | None = None) -> list[RegisteredBot]:
        """Oldest first; with `owner_id`, that owner's."""
        after = after or 0.0
        house = [bot for bot in _HOUSE.values() if bot.created_at > after and owner_id is None]
        index = keys.BOT_ORDER if owner_id is None else keys.owner_bots(owner_id)
        ids = self._redis.zrangebyscore(index, f"({after!r}", "+inf", start=0, num=count)
        return [*house, *self.many([bot_id.decode() for bot_id in ids]).values()][:count]

    def register(
        self, owner_id: str | None, *guards: Guard, **given: Any
    ) -> tuple[RegisteredBot, str | None]:
        """Without an owner, one is made in the same commit and its token returned. May raise Stale."""
        token, commands = None, []
        if owner_id is None:
            owner_id = keys.new_id("owner")
            token, save_token = issue_token(owner_id)
            commands.append(save_token)
        secret = new_signing_secret()
        bot = RegisteredBot(
            keys.new_id("bot"), owner_id=owner_id, signing_secret=secret, created_at=time.time(), **given
        )
        commands += [
            ("HSET", keys.BOTS, bot.id, pack_bot(bot)),
            ("HSET", keys.BOT_NAMES, _name_field(bot.name), bot.id),
            ("ZADD", keys.BOT_ORDER, bot.created_at, bot.id),
            ("ZADD", keys.owner_bots(owner_id), bot.created_at, bot.id),
            ("HINCRBY", keys.owner(owner_id), "bots", 1),
        ]
        self._database.commit([*guards, self.name_free(bot.name)], commands)
        return bot, token

    def change(
        self, bot_id: str, edit: Callable[[RegisteredBot], RegisteredBot], even_if_full: bool = False
    ) -> RegisteredBot:
        """Read, edit and save a bot. `edit` runs again whenever someone else commits first."""

        def attempt() -> RegisteredBot:
            old, unchanged = self._for_update(bot_id)
            new = edit(old)
            guards: list[Guard] = [unchanged]
            commands: list[Command] = [EVEN_IF_FULL] if even_if_full else []
            commands.append(("HSET", keys.BOTS, bot_id, pack_bot(new)))
            if folded(new.name) != folded(old.name):
                guards.append(self.name_free(new.name))
                commands.append(("HDEL", keys.BOT_NAMES, _name_field(old.name)))
                commands.append(("HSET", keys.BOT_NAMES, _name_field(new.name), bot_id))
            if new.url != old.url:
                commands += [("UNLINK", keys.presence(bot_id)), ("HDEL", keys.PINGS, bot_id)]
            self._database.commit(guards, commands)
            return new

        return retried(attempt)

    def delete(self, bot_id: str) -> None:
        """Tournaments keep their own copy of each entrant, so results stay whole."""

        def attempt() -> None:
            bot, unchanged = self._for_update(bot_id)
            entered = keys.bot_tournaments(bot_id)
            commands: list[Command] = [
                ("HDEL", keys.BOTS, bot_id),
                ("HDEL", keys.BOT_NAMES, _name_field(bot.name)),
                ("ZREM", keys.BOT_ORDER, bot_id),
                ("ZREM", keys.owner_bots(str(bot.owner_id)), bot_id),
                ("UNLINK", keys.presence(bot_id)),
                ("ZDIFFSTORE", entered, 2, entered, keys.SCHEDULED),
                ("HDEL", keys.PINGS, bot_id),
                ("PUBLISH", keys.DELETED_BOTS_CHANNEL, bot_id),
                *self._faults.forgetting(bot_id),
                ("HINCRBY", keys.owner(str(bot.owner_id)), "bots", -1),
            ]
            self._database.commit([unchanged], commands)

        retried(attempt)

    def note_renaming(self) -> None:
        """Have every process drop its cached lists of bots and tournaments."""
        self._database.commit([], [EVEN_IF_FULL, ("INCR", keys.RENAMES)])

    def _for_update(self, bot_id: str) -> tuple[RegisteredBot, Guard]:
        record = self._redis.hget(keys.BOTS, bot_id)
        if record is None:
            raise NotFound("bot", "/v1/bots")
        return unpack_bot(record), (keys.BOTS, bot_id, record)

    def name_free(self, name: str) -> Guard:
        """Refuse a name that a bot has. The guard holds for as long as none does."""
        if self.find(name):
            raise Conflict("name_taken", f"A bot is already called {name!r}, ignoring case. Choose another.")
        return keys.BOT_NAMES, _name_field(name), None
