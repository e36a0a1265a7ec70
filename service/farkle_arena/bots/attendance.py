"""Whether a bot is there to be called, and how much longer a tournament will wait for it."""

import time
from dataclasses import dataclass
from math import inf
from typing import Literal, get_args

from .replies import Reply

BotStatus = Literal["unknown", "up", "away", "failing"]
BOT_STATUSES: tuple[BotStatus, ...] = get_args(BotStatus)

QUIET_SECONDS = 60.0  # After so long without a call, a host may have put the bot to sleep.
LADDER_PATIENCE_SECONDS = 10.0  # In one match. It can be short, since being paused costs a bot nothing.
HANG_UPS_EXCUSED = 3  # In one match of a ladder.
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.25, 2.0  # Between two practice calls to a bot that is away.
_LEAST_ABSENCE_SECONDS = 0.1  # Of patience, however soon the bot is back.


@dataclass
class Attendance:
    """One bot's record in one tournament, which all its matches there share. Times are `time.monotonic`'s.

    Calls that fail while they are in flight together count as one setback. So a call notes `setbacks` as it
    is sent, and its failure counts only if that number has not changed since.
    """

    patience: float  # Seconds for which the bot may be away, in all.
    on_ladder: bool = False  # When patience runs out, a ladder pauses the bot. A tournament counts faults.
    waited: float = 0.0  # Seconds of the patience that are spent.
    called_at: float = -inf
    away_until: float | None = None  # While it is away: when to make the next practice call.
    failures: int = 0  # Setbacks in a row that were faults.
    proven: bool = False  # It has played a legal action.
    mended_url: str | None = None  # Given by its owner while it was away.
    hung: bool = False  # A call that timed out was never answered, and no call has been since.
    stalled: bool = False  # A ladder's match has excused it one timeout.
    hang_ups: int = 0  # How often it has broken off calls in a ladder's match.
    setbacks: int = 0
    _stalled_with: int | None = None  # The `setbacks` of the calls whose timeout was excused.

    @property
    def patience_left(self) -> float:
        return max(self.patience - self.waited, 0.0)

    def go_away(self, seconds: float = 0.0) -> None:
        """The bot must answer a practice call before it plays on, and gets none for so many seconds."""
        self.away_until = max(self.away_until or 0.0, time.monotonic() + seconds)

    def is_away(self) -> bool:
        """A bot that has not been called for a while is taken to be away too."""
        if self.away_until is None and time.monotonic() - self.called_at > QUIET_SECONDS:
            self.go_away()
        return self.away_until is not None

    def count_setback(self, setbacks_when_sent: int) -> bool:
        """Returns whether this failure is a new setback."""
        is_new = setbacks_when_sent == self.setbacks
        self.setbacks += is_new
        return is_new

    def finds_absent(self, reply: Reply, setbacks_when_sent: int) -> bool:
        """A ladder also allows for a shut laptop, which shows as a first timeout or a very late answer."""
        if reply.shows_absence:
            return True
        if not (self.on_ladder and reply.timed_out):
            return False
        if not (self.stalled or reply.slept):
            self.stalled, self._stalled_with = True, setbacks_when_sent
        return reply.slept or setbacks_when_sent == self._stalled_with

    def excuses(self, reply: Reply, setbacks_when_sent: int) -> bool:
        """Whether a call that found the bot absent is to be made again. If so, the bot is now away."""
        if not self._waits_after(reply, setbacks_when_sent):
            return False
        if self.count_setback(setbacks_when_sent):
            # Charge the call's time, or a bot could gain thinking time by answering 503.
            self.waited += max(reply.seconds, _LEAST_ABSENCE_SECONDS)
        self.go_away(max(FIRST_PAUSE_SECONDS, reply.retry_after))
        return True

    def _waits_after(self, reply: Reply, setbacks_when_sent: int) -> bool:
        if not self.on_ladder:
            return self.patience_left > 0
        # A bot that crashes on some position hangs up and then answers practice calls, without end.
        if reply.status == 502 or (reply.failure and reply.failure.broken):
            self.hang_ups += setbacks_when_sent == self.setbacks
            return self.hang_ups <= HANG_UPS_EXCUSED
        return True
