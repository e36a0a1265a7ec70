"""What the match loop needs of a bot, wherever that bot runs."""

from abc import ABC, abstractmethod
from collections import Counter, deque

from farkle_arena.engine import Move
from farkle_arena.game.game import RefereedGame

from .faults import Fault

FAULTS_REMEMBERED = 50

# None means that the bot was not asked, or that its answer does not count. The decision is still to make.
Answer = Move | Fault | None


class Bot(ABC):
    """One side of one match."""

    decisions_at_once = 0  # 0 for a bot whose `decide` never awaits.
    batch_size = 1

    def __init__(self) -> None:
        self.failures = 0  # Failed calls in a row.
        self.out = False  # It has failed so often that it forfeits the rest of the match.
        self.proven = not self.decisions_at_once  # It is known to be running.
        self.latency: Counter[int] = Counter()
        self.faults: deque[Fault] = deque(maxlen=FAULTS_REMEMBERED)

    @abstractmethod
    async def decide(self, game: RefereedGame) -> Answer:
        """The bot's answer to the decision that the game is waiting for. The game is not changed."""

    def stop(self) -> None:  # noqa: B027
        """Send no more calls. Decisions that have not been sent are answered with None."""

    async def close(self) -> None:  # noqa: B027
        """Stop, and wait until no call is in flight."""
