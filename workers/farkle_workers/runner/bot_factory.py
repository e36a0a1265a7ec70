"""Makes the objects through which a worker's jobs call registered bots."""

import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from farkle_arena.bots.attendance import Attendance
from farkle_arena.bots.http import HttpBot
from farkle_arena.bots.http_client import HttpClient
from farkle_arena.bots.remote import CallTerms, RemoteBot
from farkle_arena.bots.slots import Caller, Slots
from farkle_arena.bots.terms import DEFAULT_TIMEOUT_MS
from farkle_arena.engine import DEFAULT_RULES
from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.tournaments.records import Tournament
from farkle_arena.store.work.leases import Lease

from .connected_bot import ConnectedBot
from .mailbox import Mailbox

Shared = TypeVar("Shared")


class BotFactory:
    """The jobs that call one bot share its slots, its connections, and its attendance in each tournament.

    These are forgotten when the last of those jobs ends, since another process may call the bot next.
    """

    def __init__(self, store: Store, settings: Settings) -> None:
        self.settings, self._mailbox = settings, Mailbox(store.exchange)
        self._shared: dict[Hashable, Any] = {}
        self._users: Counter[Hashable] = Counter()

    def remote_bot(
        self,
        resources: ExitStack,
        lease: Lease,
        entrant: RegisteredBot,
        registered: RegisteredBot | None,
        attendance: Attendance,
        tournament: Tournament | None = None,
    ) -> RemoteBot:
        """`entrant` is the bot as its tournament has it, and `registered` as it is now, unless deleted."""
        scope = lease.task.subject_id
        slots = resources.enter_context(self._sharing(("slots", entrant.id), lambda: Slots(1)))
        slots.size = lease.slots[entrant.id]
        terms = CallTerms(
            caller=Caller(scope, borrowed=bool(tournament and entrant.id in tournament.borrowed)),
            rules=tournament.rules if tournament else DEFAULT_RULES,
            timeout_ms=tournament.timeout_ms_for(entrant) if tournament else DEFAULT_TIMEOUT_MS,
            batch_size=entrant.batch_size,
            slots=slots,
            attendance=resources.enter_context(
                self._sharing(("attendance", entrant.id, scope), lambda: attendance)
            ),
        )
        bot: RemoteBot
        if entrant.connected:
            bot = ConnectedBot(terms, entrant.id, self._mailbox)
        else:
            bot = HttpBot(
                terms, self._client(resources, entrant, registered, terms.attendance.mended_url), ()
            )
        follow(bot, registered)
        return bot

    def _client(
        self,
        resources: ExitStack,
        entrant: RegisteredBot,
        registered: RegisteredBot | None,
        mended_url: str | None,
    ) -> HttpClient:
        url, local = entrant.url or "", entrant.url_given_locally
        if mended_url:
            url, local = (
                mended_url,
                bool(registered and registered.url == mended_url and registered.url_given_locally),
            )
        networks, ca_bundle = self.settings.bot_networks.for_url(local), self.settings.ca_bundle
        return resources.enter_context(
            self._sharing(
                ("client", entrant.id, url, local),
                lambda: HttpClient(url, networks, ca_bundle),
                HttpClient.close,
            )
        )

    @contextmanager
    def _sharing(
        self, key: Hashable, make: Callable[[], Shared], close: Callable[[Shared], None] | None = None
    ) -> Iterator[Shared]:
        if key not in self._shared:
            self._shared[key] = make()
        self._users[key] += 1
        try:
            yield self._shared[key]
        finally:
            self._users[key] -= 1
            if not self._users[key]:
                del self._users[key]
                unused = self._shared.pop(key)
                if close:
                    close(unused)


def follow(bot: RemoteBot, registered: RegisteredBot | None) -> None:
    """Take up a new signing secret, or the bot's deletion."""
    bot.deleted = registered is None
    if registered and isinstance(bot, HttpBot):
        bot.secrets = registered.secrets_at(time.time())


def url_of(bot: RemoteBot) -> str:
    """Where it is being called. Empty for a connected bot."""
    return bot.client.url if isinstance(bot, HttpBot) else ""


def is_current(bot: RemoteBot, registered: RegisteredBot) -> bool:
    """What was seen at a URL that a bot has left says nothing of the bot."""
    return url_of(bot) == (registered.url or "")
