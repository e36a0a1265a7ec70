"""Shares each bot's `max_concurrency` between all that a process has to ask it."""

from abc import ABC, abstractmethod
from bisect import insort
from itertools import count
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar

from farkle_arena.protocol.addresses import BotNetworks
from farkle_arena.protocol.attendance import Attendance
from farkle_arena.protocol.faults import Failure
from farkle_arena.store.bots import Bot
from farkle_arena.store.exchange import Exchange

from .protocol import max_reply
from .signing import Signer
from .transports.calls import Call, Transport
from .transports.connected import Caller, ConnectedTransport
from .transports.http import HttpClient, HttpTransport
from .transports.reactor import Reactor

Note = TypeVar("Note")

_births, _BY_AGE = count(), attrgetter("born")


class Contact(NamedTuple):
    """How a bot is called in one tournament. `slots` is how many calls it takes at once, in all."""

    bot_id: str
    scope: str  # The tournament's id, or whatever else the calls are for.
    url: str  # Empty for a connected bot.
    secrets: tuple[str, ...]
    slots: int
    batch_size: int
    timeout_ms: int
    exchange: Exchange | None = None  # Where its calls are left, if it is a connected bot.
    borrowed: bool = False  # A stranger took it from a ladder, so its other calls go first.
    url_given_locally: bool = False

    def reaches(self, bot: Bot) -> bool:
        """Whether this is still where the bot is registered."""
        return self.url == (bot.url or "")


class Line:
    """The calls in flight to one bot. Tournaments take turns at its free slots.

    Within a tournament the oldest match goes first. If all advanced together they would end together, and
    their bots would sit idle while the games were graded. Only one with an idle rival goes before it.
    """

    def __init__(self) -> None:
        self.slots = self.in_flight = 0
        self.askers: set[Asker[Any]] = set()
        self.turns: dict[str, list[Asker[Any]]] = {}  # Those with more to ask: by scope, oldest first.
        self.transports: dict[str, Transport] = {}  # By URL: a tournament keeps the one it began with.

    @property
    def overdue(self) -> int:
        """How many calls have timed out, and may still be running at the bot."""
        return sum(transport.overdue for transport in self.transports.values())

    def fill(self) -> None:
        turns = self.turns
        while turns and self.in_flight + self.overdue < self.slots:
            waiting = turns.pop(scope := min(turns, key=lambda scope: turns[scope][0].contact.borrowed))
            asker = waiting[index := _most_wanted(waiting) if len(waiting) > 1 else 0]
            if asker.stopped or not asker.ask():
                asker.in_turn = False
                del waiting[index]
            if waiting:
                turns[scope] = waiting


def _most_wanted(waiting: "list[Asker[Any]]") -> int:
    if not waiting[0].practises:
        for index, asker in enumerate(waiting):
            for line in asker.rivals:
                if not line.turns:
                    return index
    return 0


class Switchboard:
    """Every line of one process. Call `send` after anything that may have given an asker more to ask."""

    def __init__(self, networks: BotNetworks, ca_bundle: str | None = None) -> None:
        self.reactor = Reactor()
        self._http = HttpClient(self.reactor, networks, ca_bundle)
        self._caller: Caller | None = None
        self._lines: dict[str, Line] = {}
        self.stirred: set[Line] = set()
        self.call_seconds = 0.0  # Of all the calls that have ended.

    @property
    def slots(self) -> int:
        """How many calls its bots could take at once."""
        return sum(line.slots for line in self._lines.values())

    def join(self, asker: "Asker[Any]") -> tuple[Line, Transport]:
        contact = asker.contact
        line = self._lines.setdefault(contact.bot_id, Line())
        line.slots = contact.slots
        line.askers.add(asker)
        if contact.url not in line.transports:
            line.transports[contact.url] = self._transport_to(contact)
        return line, line.transports[contact.url]

    def _transport_to(self, contact: Contact) -> Transport:
        if contact.exchange is None:
            line = self._lines[contact.bot_id]
            return HttpTransport(
                self._http, contact.url, contact.url_given_locally, on_free=lambda: self.stirred.add(line)
            )
        self._caller = self._caller or Caller(self.reactor, contact.exchange)
        return ConnectedTransport(self._caller, contact.bot_id)

    def leave(self, asker: "Asker[Any]") -> None:
        """A bot that nobody here asks is hung up on, since another process may call it next."""
        bot_id, url = asker.contact.bot_id, asker.contact.url
        line = self._lines[bot_id]
        line.askers.remove(asker)
        if all(other.contact.url != url for other in line.askers):
            line.transports.pop(url).close()
        if not line.askers:
            del self._lines[bot_id]

    def send(self) -> None:
        """Fill every free slot."""
        if not self.stirred:
            return
        self.reactor.read_clock()
        while self.stirred:
            self.stirred.pop().fill()
        self.reactor.flush()

    def wait(self, longest: float) -> list[Call]:
        """The calls that have ended, after up to `longest` seconds. Each is for the asker in its `about`."""
        self.send()
        return self.reactor.wait(longest)

    def close(self) -> None:
        for asker in [asker for line in self._lines.values() for asker in line.askers]:
            asker.close()
        if self._caller:
            self._caller.close()
        self._http.dialler.close()
        self.reactor.close()


class Asker(ABC, Generic[Note]):
    """Something with calls to make to one bot, such as a side of a match. It keeps a note on each call.

    The askers of one bot in one tournament share its attendance, so `attendance` is used only by the first.
    """

    practises = False

    def __init__(self, switchboard: Switchboard, contact: Contact, attendance: Attendance) -> None:
        self.switchboard, self.contact, self.reactor = switchboard, contact, switchboard.reactor
        self.line, self._transport = switchboard.join(self)
        others = (other for other in self.line.askers - {self} if other.contact.scope == contact.scope)
        self.attendance: Attendance = next((other.attendance for other in others), attendance)
        self.signer = Signer(contact.secrets, contact.scope)
        self.calls: dict[Call, Note] = {}  # In flight, or ended and not yet taken in.
        self.born = -1 if self.practises else next(_births)  # Matches wait for a practice call.
        self.owner: Any = None  # Whoever is to be given its calls as they end.
        self.rivals: list[Line] = []  # Of the bots that get work from its bot's answers.
        self.stopped = False  # It makes no more calls.
        self.deleted = False  # Its bot is gone, so its calls fail without being sent.
        self.in_turn, self._max_reply = False, max_reply(contact.batch_size)

    @abstractmethod
    def ask(self) -> bool:
        """Make a call with `start`, if there is one to make. Returns whether there are more."""

    def want_turn(self) -> None:
        if not self.in_turn:
            self.in_turn = True
            insort(self.line.turns.setdefault(self.contact.scope, []), self, key=_BY_AGE)
            self.switchboard.stirred.add(self.line)

    def start(self, request: bytes, timeout: float, note: Note) -> None:
        call = Call(request, timeout, self._max_reply, self.signer, self, self.practises)
        self.calls[call] = note
        self.line.in_flight += 1
        if self.deleted:
            call.failure = Failure("unreachable", "The bot was deleted.")
            self.reactor.ended.append(call)
        else:
            self._transport.send(call)

    def take_in(self, call: Call) -> Note:
        """Free the slot of a call that has ended. Raises OurTrouble if it failed on our side."""
        note = self.calls.pop(call)
        self.line.in_flight -= 1
        self.switchboard.call_seconds += call.seconds
        self.switchboard.stirred.add(self.line)
        if call.trouble:
            raise call.trouble
        return note

    def close(self) -> None:
        """Give up the calls in flight, and leave the line."""
        self.stopped = True
        if self in self.line.askers:
            for call in self.calls:
                self._transport.withdraw(call)
            self.line.in_flight -= len(self.calls)
            self.calls.clear()
            self.switchboard.stirred.add(self.line)
            self.switchboard.leave(self)
