"""A whole ladder, as a change reads it."""

from dataclasses import dataclass, field

from farkle_arena.ladder import House, new_house

from .records import BotVersion, Entry, KeptVersion, Ladder, OpenMatch


def unplayed_house() -> dict[str, KeptVersion]:
    return {bot_id: KeptVersion(version, 0.0) for bot_id, version in new_house(0.0).items()}


@dataclass
class LadderState:
    """A ladder at one revision. A `LadderChange` edits it in place, so read it again if the commit fails."""

    record: Ladder
    revision: str | None = None  # None until it is first written.
    entries: dict[str, Entry] = field(default_factory=dict)
    house: dict[str, KeptVersion] = field(default_factory=unplayed_house)
    open: dict[str, OpenMatch] = field(default_factory=dict)  # By tournament id.
    was_entered: bool = False  # A bot has entered, though it may since have left.
    matches_started: int = 0
    games: int = 0
    storage: int = 0  # The bytes that its creator's storage now includes for it.

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def house_versions(self) -> House:
        return {bot_id: kept.version for bot_id, kept in self.house.items()}

    def is_present(self, player: BotVersion) -> bool:
        """Whether this is a house bot, or the present version of an entry."""
        entry = self.entries.get(player.bot_id)
        return entry.label == player.label if entry else player.bot_id in self.house

    def open_matches_of(self, player: BotVersion) -> list[str]:
        return [tournament_id for tournament_id, match in self.open.items() if player in match.players]
