"""Changes to one ladder. They are gathered, and made in one commit under the revision that was read."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from farkle_arena.ladder import (
    MAX_VERSIONS,
    House,
    Meeting,
    Totals,
    Version,
    after_house_match,
    after_match,
    baseline,
    candidate,
    capped,
    retired,
    row,
)
from farkle_arena.ladder.pace import SHORTEST_REST
from farkle_arena.protocol.terms import DEFAULT_VERSION
from farkle_arena.tournament.match import Match

from . import keys
from . import ladder_matches as matches
from .bots import Bot
from .database import EVEN_IF_FULL, Command, Database, Guard
from .faults import forgetting_faults
from .keys import LadderKeys
from .ladder_records import (
    Entry,
    KeptVersion,
    OpenMatch,
    Player,
    pack_entry,
    pack_open_match,
    pack_version,
    unpack_version,
)
from .lifecycle import Change
from .presence import awaiting
from .results import Results

MATCHES_KEPT = 10  # Of a bot's present version. An earlier version keeps one.
MOST_HELD = 5  # Of one version's matches with other entries. Past that, the one held longest is ended.


@dataclass
class Ladder:
    """A ladder as it was at one revision. A `LadderChange` edits it, so one whose commit fails is spoilt."""

    rules: str
    revision: str | None  # None until a bot first enters.
    entries: dict[str, Entry]
    house: dict[str, KeptVersion]
    open: dict[str, OpenMatch]  # By tournament id.
    matches_started: int

    @property
    def house_versions(self) -> House:
        return {bot_id: kept.version for bot_id, kept in self.house.items()}

    def is_present(self, player: Player) -> bool:
        """Whether this is a house bot, or the present version of an entry."""
        entry = self.entries.get(player.bot_id)
        return entry.label == player.label if entry else player.bot_id in self.house


def label_of(bot: Bot) -> str:
    return bot.version or DEFAULT_VERSION


class LadderChange:
    def __init__(self, database: Database, results: Results, ladder: Ladder, now: float) -> None:
        self._database, self._results, self._now = database, results, now
        self.ladder, self._keys = ladder, LadderKeys(ladder.rules)
        self.guards: list[Guard] = [(keys.LADDERS, ladder.rules, ladder.revision)]
        self._commands: list[Command] = []
        self._versions: dict[Player, KeptVersion | None] = {}  # As this change leaves them.
        self._matches: dict[str, Change] = {}  # Likewise, by tournament id.
        self._unwanted: set[str] = set()  # Matches that some version no longer keeps.
        self._leaving = False

    def enter(self, bot: Bot) -> None:
        version = Version(label_of(bot), self._now)
        if self.ladder.revision is None:
            for bot_id, kept in self.ladder.house.items():
                self._put_version(bot_id, kept._replace(since=self._now))
        waiting = candidate(bot.id, str(bot.owner_id), version, self.ladder.house_versions)
        labels = (version.label,)
        self._put_entry(
            Entry(bot.id, bot.name, bot.connected, self._now, labels, row(bot.id, version), waiting)
        )
        self._put_version(bot.id, KeptVersion(version, self._now))

    def follow(self, bot_id: str, bot: Bot | None) -> bool:
        """Bring an entry into line with its bot, which may be deleted. Returns whether that changed it."""
        entry = self.ladder.entries.get(bot_id)
        if entry is None or (bot and (bot.name, label_of(bot)) == (entry.name, entry.label)):
            return False
        if bot is None:
            self.leave(bot_id)
            return True
        self._put_entry(entry._replace(name=bot.name))
        if label_of(bot) != entry.label:
            self._take_up(Player(bot_id, entry.label), label_of(bot))
        return True

    def leave(self, bot_id: str) -> None:
        """Its opponents keep what they played against it."""
        self._leaving = True
        self._commands.insert(0, EVEN_IF_FULL)
        self._commands += forgetting_faults(bot_id, self._keys.faults)
        for label in self.ladder.entries[bot_id].labels:
            self._forget(Player(bot_id, label))
        del self.ladder.entries[bot_id]
        self._commands += [("HDEL", self._keys.entries, bot_id), self._new_roster()]

    def pause(self, bot_id: str) -> None:
        """Its match is held, with every game as it stands."""
        entry = self.ladder.entries[bot_id]
        self._put_entry(entry._replace(paused_at=self._now, pauses=entry.pauses + 1))
        self._commands += awaiting(bot_id)
        for tournament_id in self._open_to(Player(bot_id, entry.label)):
            self.hold(tournament_id)

    def unpause(self, bot_id: str) -> None:
        self._put_entry(self.ladder.entries[bot_id]._replace(paused_at=None))

    def forgive_pauses(self, bot_id: str) -> None:
        """Its owner has seen to it, so it may play again as soon as it answers."""
        if (entry := self.ladder.entries[bot_id]).pauses:
            self._put_entry(entry._replace(pauses=0))

    def start(self, bots: Sequence[Bot]) -> None:
        change = matches.new_match(self.ladder.rules, bots, self._now)
        self._matches[change.tournament.id] = change
        self._put_open(change.tournament.id, OpenMatch(tuple(Player(bot.id, label_of(bot)) for bot in bots)))
        self.ladder.matches_started += 1
        self._commands.append(("HSET", self._keys.head, "matches", self.ladder.matches_started))

    def hold(self, tournament_id: str) -> None:
        match = self.ladder.open.get(tournament_id)
        if match is None or match.held:
            return
        if change := self._match(tournament_id):
            matches.hold_match(change)
        self._put_open(tournament_id, match._replace(held=True))
        for player in match.players if self._between_entries(match) else ():
            theirs = [one for one in self._open_to(player) if self._between_entries(self.ladder.open[one])]
            if len(theirs) > MOST_HELD:
                self.close(min(theirs, key=self._created_at))

    def resume(self, tournament_id: str, bots: Sequence[Bot]) -> None:
        change = self._match(tournament_id)
        if change is None or change.tournament.ended:  # The admin has deleted or cancelled it.
            self.close(tournament_id)
            return
        matches.open_match(change, bots)
        self._put_open(tournament_id, self.ladder.open[tournament_id]._replace(held=False))

    def close(self, tournament_id: str) -> None:
        """Count a match that is over, or that cannot go on."""
        players = self.ladder.open[tournament_id].players
        match = self._count(tournament_id)
        if match and (change := self._match(tournament_id)):
            matches.end_match(change, match)
            for player in players:
                if change.tournament.status == "failed" and (kept := self._version(player)):
                    rested = kept.version._replace(due_at=self._now + SHORTEST_REST)  # The next may fail too.
                    self._put_version(player.bot_id, kept._replace(version=rested))
                if match.finished and player.bot_id in self.ladder.entries:
                    self.forgive_pauses(player.bot_id)
            self._unwanted.add(tournament_id)
        del self.ladder.open[tournament_id]
        self._commands.append(("HDEL", self._keys.open, tournament_id))

    def commit(self, more: Iterable[Command] = ()) -> bool:
        """Returns whether there was anything to do. Raises Stale if someone else was first."""
        if not self._commands:
            return False
        for change in self._matches.values():
            self.guards += change.guards
            self._commands += change.saving()
        for tournament_id in self._unwanted - self.ladder.open.keys():
            if not self._is_kept(tournament_id):
                self._commands += matches.forgetting_match(tournament_id, at_once=self._leaving)
        revision = self.ladder.revision = secrets.token_hex(8)
        self._database.commit(
            self.guards, [*self._commands, ("HSET", keys.LADDERS, self.ladder.rules, revision), *more]
        )
        return True

    def _take_up(self, old: Player, label: str) -> None:
        """The old version has its finished games at once. The rest wait, in case it is taken up again."""
        for tournament_id in self._open_to(old):
            self.hold(tournament_id)
        for tournament_id in self._open_to(old):
            if (match := self._count(tournament_id)) and match.finished:
                self.close(tournament_id)
        if kept := self._version(old):
            self._unwanted.update(kept.matches[:-1])
            self._put_version(
                old.bot_id, kept._replace(version=retired(kept.version), matches=kept.matches[-1:])
            )
        labels = (*(one for one in self.ladder.entries[old.bot_id].labels if one != label), label)
        labels = self._within_limit(old.bot_id, labels)
        self._put_entry(self.ladder.entries[old.bot_id]._replace(labels=labels, pauses=0))
        new = self._version(Player(old.bot_id, label)) or KeptVersion(Version(label, self._now), self._now)
        self._put_version(old.bot_id, new._replace(version=new.version._replace(due_at=self._now)))

    def _within_limit(self, bot_id: str, labels: tuple[str, ...]) -> tuple[str, ...]:
        """Forget the oldest version if there is one too many, but never the baseline of the verdict."""
        if len(labels) <= MAX_VERSIONS:
            return labels
        earlier = [kept.version for label in labels[:-1] if (kept := self._version(Player(bot_id, label)))]
        spared = baseline(earlier)
        oldest = next(version.label for version in earlier if version is not spared)
        self._forget(Player(bot_id, oldest))
        return tuple(label for label in labels if label != oldest)

    def _forget(self, player: Player) -> None:
        for tournament_id in self._open_to(player):
            self.close(tournament_id)
        if kept := self._version(player):
            self._unwanted.update(kept.matches)
        self._versions[player] = None
        self._commands.append(("HDEL", self._keys.versions(player.bot_id), player.label))

    def _count(self, tournament_id: str) -> Match | None:
        """Give the versions that played a match those of its finished games that they do not have yet."""
        if (change := self._match(tournament_id)) is None:
            return None
        unended, house = self.ladder.open[tournament_id], self.ladder.house_versions
        (match,) = self._results.some_matches(change.tournament, 0, 1)
        if not (games := match.games - unended.counted[0].games):
            return match
        totals, players = tuple(Totals.of(match, side) for side in match.sides), unended.players
        self._put_open(tournament_id, unended._replace(counted=totals))
        self._commands.append(("HINCRBY", self._keys.head, "games", games))
        if house_only := all(player.bot_id in house for player in players):
            house = after_house_match(house, (players[0].bot_id, players[1].bot_id), match, self._now)
            for bot_id, version in house.items():
                self._put_version(bot_id, self.ladder.house[bot_id]._replace(version=version))
        results = matches.last_results(self._results, change.tournament, match)
        for side, (player, opponent) in enumerate((players, players[::-1])):
            if (player.bot_id in house and not house_only) or (kept := self._version(player)) is None:
                continue
            meeting = Meeting(opponent.bot_id, opponent.label, totals[side].minus(unended.counted[side]))
            version = kept.version if house_only else after_match(kept.version, meeting, house, self._now)
            latest = (*(one for one in kept.matches if one != tournament_id), tournament_id)
            most = MATCHES_KEPT if self.ladder.is_present(player) else 1
            self._unwanted.update(latest[:-most])
            after = KeptVersion(
                version, kept.since, self._now, latest[-most:], opponent.bot_id, tuple(results[side].items())
            )
            self._put_version(player.bot_id, after)
        return match

    def _open_to(self, player: Player) -> list[str]:
        return [tournament_id for tournament_id, match in self.ladder.open.items() if player in match.players]

    def _between_entries(self, match: OpenMatch) -> bool:
        return all(player.bot_id not in self.ladder.house for player in match.players)

    def _created_at(self, tournament_id: str) -> float:
        change = self._match(tournament_id)
        return change.tournament.created_at if change else 0.0

    def _is_kept(self, tournament_id: str) -> bool:
        tournament = self._results.find(tournament_id)
        versions = (
            [self._version(Player(bot.id, label_of(bot))) for bot in tournament.entrants]
            if tournament
            else []
        )
        return any(kept and tournament_id in kept.matches for kept in versions)

    def _match(self, tournament_id: str) -> Change | None:
        """None if the admin has deleted it."""
        if tournament_id not in self._matches and (tournament := self._results.find(tournament_id)):
            self._matches[tournament_id] = change = Change(tournament)
            # A save that came between this reading and the commit would be lost to the ladder.
            change.guards.append((tournament.keys.head, "games_done", tournament.games_done or None))
        return self._matches.get(tournament_id)

    def _version(self, player: Player) -> KeptVersion | None:
        if player.bot_id in self.ladder.house:
            return self.ladder.house[player.bot_id]
        if player not in self._versions:
            packed = self._database.redis.hget(self._keys.versions(player.bot_id), player.label)
            self._versions[player] = unpack_version(packed) if packed else None
        return self._versions[player]

    def _put_version(self, bot_id: str, kept: KeptVersion) -> None:
        player = Player(bot_id, kept.version.label)
        if rating := kept.version.rating:
            kept = kept._replace(version=kept.version._replace(rating=capped(rating, self.ladder.rules)))
        if bot_id in self.ladder.house:
            if kept.version.status != self.ladder.house[bot_id].version.status:
                self._commands.append(self._new_roster())
            self.ladder.house[bot_id] = kept
            self._commands.append(("HSET", self._keys.house, bot_id, pack_version(kept)))
            return
        self._versions[player] = kept
        self._commands.append(("HSET", self._keys.versions(bot_id), player.label, pack_version(kept)))
        if self.ladder.is_present(player):
            entry = self.ladder.entries[bot_id]
            waiting = candidate(bot_id, entry.candidate.owner, kept.version, self.ladder.house_versions)
            self._put_entry(entry._replace(row=row(bot_id, kept.version), candidate=waiting))

    def _put_entry(self, entry: Entry) -> None:
        old, self.ladder.entries[entry.bot_id] = self.ladder.entries.get(entry.bot_id), entry
        self._commands.append(("HSET", self._keys.entries, entry.bot_id, pack_entry(entry)))
        if old is None or _standing(old) != _standing(entry):
            self._commands.append(self._new_roster())

    def _put_open(self, tournament_id: str, match: OpenMatch) -> None:
        self.ladder.open[tournament_id] = match
        self._commands.append(("HSET", self._keys.open, tournament_id, pack_open_match(match)))

    def _new_roster(self) -> Command:
        return "HSET", self._keys.head, "roster", secrets.token_hex(8)


def _standing(entry: Entry) -> tuple[object, ...]:
    """What readers are shown at once. Figures may be a second old."""
    return entry.name, entry.label, entry.row.status, entry.paused_at
