"""A task in a worker's hands. No method of a job waits, except for Redis."""

import time
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from farkle_arena.protocol.attendance import LADDER_PATIENCE_SECONDS
from farkle_arena.protocol.terms import DEFAULT_TIMEOUT_MS
from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.bots import Bot
from farkle_arena.store.holding import Holding
from farkle_arena.store.records import Tournament

from .lines import Asker, Contact, Switchboard
from .signing import Signer
from .transports.calls import Call


class Workshop(NamedTuple):
    """What the jobs of one process share."""

    store: Store
    settings: Settings
    switchboard: Switchboard
    bots_now: dict[str, Bot]  # While several jobs are saved together, their bots, read once for all.


class Job(ABC):
    def __init__(self, workshop: Workshop, holding: Holding) -> None:
        self.workshop, self.store, self.holding = workshop, workshop.store, holding
        self.askers: list[Asker[Any]] = []

    @abstractmethod
    def begin(self) -> None:
        """Read what the task needs. Each asker is adopted as soon as it is made."""

    @property
    @abstractmethod
    def over(self) -> bool:
        """Whether it has done all that it can for now."""

    @abstractmethod
    def save(self) -> None:
        """Store what it has done, which renews its lease. Called about every second, and at its end."""

    @property
    def has_work(self) -> bool:
        return False

    def work(self) -> None:
        """Do a slice of computing."""
        raise NotImplementedError

    def receive(self, call: Call) -> None:
        """Take in an ended call of one of its askers."""
        raise NotImplementedError

    @property
    def awaits_calls(self) -> bool:
        """Whether it must keep its lease for calls in flight, or a bot's `max_concurrency` would not hold."""
        return any(asker.calls or asker.line.overdue for asker in self.askers)

    def wind_down(self) -> None:
        """Begin nothing more."""
        for asker in self.askers:
            asker.stopped = True

    def close(self) -> None:
        for asker in self.askers:
            asker.close()
            asker.owner = None  # Or the job would stay in memory until the rare full collection.

    @property
    def bot_ids(self) -> list[str]:
        return [asker.contact.bot_id for asker in self.askers]

    def adopt(self, asker: Asker[Any]) -> None:
        asker.owner = self
        self.askers.append(asker)

    def contact(
        self, bot: Bot, tournament: Tournament | None = None, mended_url: str | None = None
    ) -> Contact:
        lease = self.holding.lease
        return Contact(
            bot_id=bot.id,
            scope=lease.task.subject_id,
            url=mended_url or bot.url or "",
            secrets=bot.secrets_at(time.time()),
            slots=lease.slots[bot.id],
            batch_size=bot.batch_size,
            timeout_ms=tournament.timeout_ms_for(bot) if tournament else DEFAULT_TIMEOUT_MS,
            url_given_locally=self._given_locally(bot, mended_url),
            borrowed=bool(tournament and bot.id in tournament.borrowed),
            exchange=self.store.exchange if bot.kind == "connected" else None,
        )

    def _given_locally(self, bot: Bot, mended_url: str | None) -> bool:
        if mended_url is None:
            return bot.url_given_locally
        registered = self.store.bots.find(bot.id)
        return bool(registered and registered.url == mended_url and registered.url_given_locally)

    def patience_in(self, tournament: Tournament) -> float:
        return LADDER_PATIENCE_SECONDS if tournament.ladder else self.workshop.settings.bot_wait_seconds

    def refresh_bots(self) -> dict[str, Bot]:
        """Has the bots that it calls as they are now, unless they were deleted. Takes up a rotated secret."""
        current = self.workshop.bots_now or self.store.bots.many(self.bot_ids)
        for asker in self.askers:
            bot = current.get(asker.contact.bot_id)
            asker.deleted = bot is None
            if bot and (secrets := bot.secrets_at(time.time())) != asker.signer.secrets:
                asker.signer = Signer(secrets, asker.contact.scope)
        return current
