"""How a ladder's match differs from a tournament, though both are stored as a `Tournament`."""

from dataclasses import dataclass

from farkle_arena.bots.attendance import LADDER_PATIENCE_SECONDS

from .keys import LadderKeys
from .records import Tournament


@dataclass(frozen=True)
class MatchPolicy:
    """The defaults are a tournament's."""

    listed: bool = True  # It appears in lists, has a page of its own, and may have a later round.
    counted: bool = True  # It counts towards its owner's limits on tournaments and storage.
    patience: float | None = None  # Seconds for which a bot may be away. None means the arena's setting.
    pauses_absent_bots: bool = False  # A bot that is away for longer is paused, and gets no faults for it.
    shared_fault_list: str | None = None  # The list that keeps its faults, if it has none of its own.


def policy_of(tournament: Tournament) -> MatchPolicy:
    if tournament.ladder is None:
        return MatchPolicy()
    return MatchPolicy(
        listed=False,
        counted=False,
        patience=LADDER_PATIENCE_SECONDS,
        pauses_absent_bots=True,
        shared_fault_list=LadderKeys(tournament.ladder).faults,
    )
