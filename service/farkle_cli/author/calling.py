"""Calls a user's own bot through the arena's code, so that no command can disagree with a tournament."""

import asyncio
import codecs
import secrets
import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import click

from farkle_arena.bots.addresses import ANYWHERE
from farkle_arena.bots.attendance import Attendance
from farkle_arena.bots.base import Answer, Bot
from farkle_arena.bots.blocking import local_answers, local_games, remote_answers, remote_games
from farkle_arena.bots.decisions import practice_game
from farkle_arena.bots.faults import Fault
from farkle_arena.bots.http import HttpBot
from farkle_arena.bots.http_client import HttpClient
from farkle_arena.bots.match import MatchLoop
from farkle_arena.bots.programs.bot import ProgramBot, ProgramTerms
from farkle_arena.bots.programs.files import Program
from farkle_arena.bots.programs.log import ProgramLog
from farkle_arena.bots.remote import CallTerms
from farkle_arena.bots.replies import LocalError
from farkle_arena.bots.slots import Caller, Slots
from farkle_arena.engine import Rules
from farkle_arena.game.game import RefereedGame
from farkle_arena.lab.local_bots import local_bot
from farkle_cli.environment import read_settings
from farkle_cli.terminal import CannotRun, harmless, harmless_lines

from .bot_options import NamedProgram, shown_url

if TYPE_CHECKING:  # It loads the compiler.
    from farkle_arena.solver.coach import Coach

_NO_SECRET = "whsec_AAAA"  # The arena signs every call, so the headers are sent regardless.
_QUIET_WAIT_SECONDS = 2.0  # Before the user is told that a bot is being waited for.
_MOST_BYTES_ECHOED = 1_000_000  # Of one program's log.


class BotUrl(NamedTuple):
    """What the arena would know of a registered bot."""

    url: str
    secret: str | None
    batch_size: int
    concurrency: int
    timeout_ms: int


Player = str | BotUrl | ProgramBot  # A house bot's name, a bot with a URL, or a program that has started.


class Calls:
    """One command's event loop, and the bots that it calls on it. Get it from `open_calls`."""

    def __init__(self, runner: asyncio.Runner, cleanup: ExitStack) -> None:
        self.runner, self._cleanup, self._settings = runner, cleanup, read_settings(CannotRun)

    def http_bot(self, named: BotUrl, rules: Rules) -> HttpBot:
        """It is not waited for: every failed call counts."""
        client = HttpClient(named.url, ANYWHERE, self._settings.ca_bundle)
        self._cleanup.callback(client.close)
        slots, attendance = Slots(named.concurrency), Attendance(self._settings.bot_wait_seconds)
        terms = CallTerms(
            Caller(secrets.token_hex(8)), rules, named.timeout_ms, named.batch_size, slots, attendance
        )
        return HttpBot(terms, client, [named.secret or _NO_SECRET])

    def require_running(self, named: BotUrl, rules: Rules) -> None:
        """Stop at once if no connection can be made. Any answer will do, however wrong."""
        (answer,) = remote_answers(self.runner, self.http_bot(named, rules), [practice_game(rules)])
        if isinstance(answer, Fault) and answer.failure.kind == "unreachable" and not answer.failure.broken:
            mend = (
                "Start the bot, and check the URL's host and port."
                if answer.failure.transient
                else "For a certificate of your own, set FARKLE_CA_BUNDLE to its authority's file."
            )
            raise CannotRun(f"Cannot reach {shown_url(named.url)}. {answer.failure.detail} {mend}")

    def program_bot(self, program: Program, terms: ProgramTerms, log: ProgramLog) -> ProgramBot:
        """Whatever it starts is stopped when these calls end."""
        bot = ProgramBot(program, terms, log)
        self._cleanup.push(lambda error, *_: bot.end(at_once=error is not None))
        return bot

    def started(self, named: NamedProgram, terms: ProgramTerms) -> ProgramBot:
        """Stop at once if the program gives no answer. Any answer will do, however wrong."""
        # The runner's own handler of Ctrl-C would have to wait until the program had answered.
        usual = signal.signal(signal.SIGINT, partial(signal.default_int_handler))
        self._cleanup.callback(signal.signal, signal.SIGINT, usual)
        bot = self.program_bot(named.program, terms, ProgramLog(_LogEcho(named.typed)))
        waiting = "{} has not answered its practice call yet. Waiting for up to {:g} s."
        fault = bot.start(
            lambda seconds: click.echo(waiting.format(harmless(named.typed), seconds), err=True)
        )
        if fault and bot.out:
            raise CannotRun(
                f"{named.typed} did not start. {fault.failure.detail} {fault.failure.quote}".strip()
            )
        return bot

    def bot(self, player: Player, rules: Rules, coach: "Coach") -> Bot:
        if isinstance(player, BotUrl):
            bot = self.http_bot(player, rules)
            bot.when_away = partial(_wait_for, bot, asyncio.Lock())
            return bot
        return local_bot(player, coach) if isinstance(player, str) else player

    def games(self, match: MatchLoop) -> Iterator[RefereedGame]:
        if any(bot.decisions_at_once for bot in match.bots):
            return remote_games(self.runner, match)
        return local_games(match)

    def answers(self, bot: Bot, games: Sequence[RefereedGame]) -> Iterator[Answer]:
        return remote_answers(self.runner, bot, games) if bot.decisions_at_once else local_answers(bot, games)


class _LogEcho:
    """Copies a program's log to standard error, so that it is no part of the report."""

    def __init__(self, name: str) -> None:
        self._name, self._bytes_left = name, _MOST_BYTES_ECHOED
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def __call__(self, data: bytes) -> None:
        if self._bytes_left <= 0:
            return
        self._bytes_left -= len(data)
        text = self._decoder.decode(data)
        if self._bytes_left <= 0:
            text += f"\nThe rest of what {self._name} prints is not shown.\n"
        click.echo(harmless_lines(text), nl=False, err=True)


async def _wait_for(bot: HttpBot, one_game_waits: asyncio.Lock) -> None:
    """Make practice calls until the bot is back. Once its patience is spent, it is waited for no more."""
    attendance = bot.attendance
    async with one_game_waits:
        notice = asyncio.get_running_loop().call_later(_QUIET_WAIT_SECONDS, _say_waiting, bot)
        while bot.when_away and attendance.is_away():
            reply, _ = await bot.practise()
            if reply.has_error_status and not (reply.shows_absence or attendance.proven):
                # The URL is wrong or the bot is broken, and its faults will say so.
                attendance.away_until, attendance.called_at = None, time.monotonic()
            elif attendance.is_away() and not attendance.patience_left:
                bot.when_away = None
        notice.cancel()


def _say_waiting(bot: HttpBot) -> None:
    url, seconds = harmless(shown_url(bot.client.url)), bot.attendance.patience_left
    click.echo(f"{url} is not answering. Waiting for up to {seconds:.0f} s more.", err=True)


@contextmanager
def open_calls() -> Iterator[Calls]:
    with asyncio.Runner() as runner, ExitStack() as cleanup:
        try:
            yield Calls(runner, cleanup)
        except LocalError as error:
            raise CannotRun(f"This machine {error}. Check FARKLE_CA_BUNDLE and `ulimit -n`.") from None
