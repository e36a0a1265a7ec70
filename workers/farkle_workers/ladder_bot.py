"""A remote bot in a ladder's match, where going away never costs a turn: its games wait for it."""

from .protocol import shows_absence
from .remote import Asked, RemoteBot
from .transports.calls import Call

HANG_UPS_EXCUSED = 3  # In one match. Calls that were in flight together count once.


class LadderBot(RemoteBot):
    """Once its patience is spent it is paused, where a tournament would charge it faults."""

    _stalled_with: int | None = None  # The `setbacks` of the calls in flight at the match's first timeout.

    def _shows_absence(self, call: Call, asked: Asked) -> bool:
        """A shut laptop also shows as a very late answer, or a first timeout."""
        if shows_absence(call) or call.slept:
            return True
        if not (call.failure and call.failure.kind == "timeout"):
            return False
        if not self.attendance.stalled:
            self.attendance.stalled, self._stalled_with = True, asked.setbacks
        return asked.setbacks == self._stalled_with

    def _is_waited_for(self, call: Call, asked: Asked) -> bool:
        """A bot that crashes on some position hangs up, yet answers practice calls, without end."""
        if not (call.status == 502 or (call.failure and call.failure.broken)):
            return True
        self.attendance.hang_ups += asked.setbacks == self.attendance.setbacks
        return self.attendance.hang_ups <= HANG_UPS_EXCUSED
