"""How a ladder's match differs from a tournament, though both are stored as a `Tournament`."""

from dataclasses import dataclass

from farkle_arena.bots.attendance import LADDER_PATIENCE_SECONDS
from farkle_arena.store.core.keys import LadderKeys

from .records import Tournament

_LOANS = "loans"  # The one list of faults for all the tournaments that borrowed a bot.


@dataclass(frozen=True)
class MatchPolicy:
    """The defaults are a tournament's."""

    listed: bool = True  # It appears in lists, has a page of its own, and may have a later round.
    counted: bool = True  # It counts towards its owner's limits on tournaments and storage.
    patience: float | None = None  # Seconds for which a bot may be away. None means the arena's setting.
    pauses_absent_bots: bool = False  # A bot that is away for longer is paused, and gets no faults for it.
    fixed_versions: bool = False  # It is held before a bot's owner is told that a new version may answer.
    ladder_faults: str | None = None  # The ladder's list of faults.
    borrowed: frozenset[str] = frozenset()

    def shared_fault_list(self, bot_id: str) -> str | None:
        """A ladder's matches share one list, and so do loans, or they would push out the other lists."""
        return self.ladder_faults or (_LOANS if bot_id in self.borrowed else None)


def policy_of(tournament: Tournament) -> MatchPolicy:
    if tournament.ladder is None:
        return MatchPolicy(borrowed=tournament.borrowed)
    return MatchPolicy(
        listed=False,
        counted=False,
        patience=LADDER_PATIENCE_SECONDS,
        pauses_absent_bots=True,
        fixed_versions=True,
        ladder_faults=LadderKeys(tournament.ladder).faults,
    )
