"""The scheduler's part in the ladders: it starts and counts their matches, and pauses bots that are away."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import inf

from redis.exceptions import RedisError

from farkle_arena.actions.ladder_play import close_match, resume_match, start_match
from farkle_arena.actions.ladder_roster import pause, unpause, update_entry
from farkle_arena.ladder import HOUSE_MATCH, Candidate, next_due, next_matches
from farkle_arena.store import Store
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.core.database import Stale
from farkle_arena.store.ladders.change import LadderChange, LadderState
from farkle_arena.store.ladders.records import Entry
from farkle_arena.store.work.backlog import OpenWork
from farkle_arena.store.work.leases import Lease
from farkle_arena.system.logs import log

MOST_MATCHES = 32  # Of one ladder at once.
MOST_FOR_AN_OWNER = 8  # Likewise, or one owner's slow bots could hold up everyone.
FIRST_PROBE_SECONDS, LONGEST_WAIT_SECONDS = 5.0, 900.0
_AFTER_AN_ERROR_SECONDS = 60.0


class LadderSchedulers:
    """Schedules every ladder. While none has anything to do, a tick costs one Redis command, or two."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._schedulers: dict[str, _LadderScheduler] = {}
        self._failed_until: dict[str, float] = {}

    def tick(self, now: float, leases: Sequence[Lease]) -> list[OpenWork]:
        """Do what is due. Returns the ladders' matches that are to be played now."""
        store, open_work = self._store, []
        if not (revisions := store.ladders.revisions()):
            return []
        returned = (
            store.presence.returned() if any(one.paused for one in self._schedulers.values()) else set()
        )
        for rules, revision in revisions.items():
            if now < self._failed_until.get(rules, 0.0):
                continue
            try:
                scheduler = self._schedulers.setdefault(rules, _LadderScheduler(store, rules, now))
                open_work += scheduler.tick(now, revision, returned, leases)
            except RedisError:
                raise
            except Exception:  # It would recur on every tick, and stop the tournaments.
                log("ladder_failed", logging.ERROR, ladder=rules)
                self._failed_until[rules] = now + _AFTER_AN_ERROR_SECONDS
        store.presence.welcome(returned.difference(*(one.paused for one in self._schedulers.values())))
        return open_work


class _LadderScheduler:
    """Keeps a copy of one ladder, and looks through its entries only when something has changed or is due."""

    def __init__(self, store: Store, rules: str, now: float) -> None:
        self._store, self._rules, self._began = store, rules, now
        self._ladder: LadderState | None = None
        self._playing: list[str] = []  # The open matches that are not held.
        self.paused: dict[str, Entry] = {}
        self._probe_at: dict[str, float] = {}
        self._look_at = 0.0

    def tick(
        self, now: float, revision: str, returned: Collection[str], leases: Sequence[Lease]
    ) -> list[OpenWork]:
        if self._ladder is None or self._ladder.revision != revision:
            self._remember(self._store.ladders.read(self._rules))
        assert self._ladder is not None
        open_work = self._store.backlog.open_work(self._playing)
        back = [one for one in returned if one in self.paused and _may_return_at(self.paused[one]) <= now]
        if back or not all(map(_goes_on, open_work)) or now >= self._look_at:
            # The change edits the copy in place, so the copy is kept only if the commit succeeds.
            ladder, self._ladder = self._ladder, None
            change = self._store.ladders.begin_change(ladder, now)
            self._close_or_pause(change, open_work)
            for bot_id in back:
                unpause(change, bot_id)
            look_at = self._start_matches(change, now, {lease.task.subject_id for lease in leases})
            probed = self._to_probe(change, now)
            try:
                changed = change.commit()
            except Stale:
                return list(filter(_goes_on, open_work))
            self._log_pauses(ladder)
            self._remember(ladder)
            self._store.presence.probe(probed)
            self._look_at = min([look_at, *self._probe_at.values()])
            open_work = self._store.backlog.open_work(self._playing) if changed else open_work
        return list(filter(_goes_on, open_work))

    def _remember(self, ladder: LadderState) -> None:
        self._ladder, self._look_at = ladder, 0.0
        self._playing = _playing(ladder)
        self.paused = _paused(ladder)

    def _log_pauses(self, ladder: LadderState) -> None:
        paused = _paused(ladder)
        for bot_id in paused.keys() ^ self.paused.keys():
            log(
                "ladder_bot_paused" if bot_id in paused else "ladder_bot_resumed",
                ladder=self._rules,
                bot_id=bot_id,
            )

    def _close_or_pause(self, change: LadderChange, open_work: Iterable[OpenWork]) -> None:
        for work in open_work:
            if (match := change.ladder.open.get(work.tournament_id)) and not work.open_tasks:
                close_match(change, work.tournament_id)
            elif match:
                for side in (side for side, overdue in work.away.items() if overdue):
                    pause(change, match.players[side].bot_id)

    def _start_matches(self, change: LadderChange, now: float, leased: set[str]) -> float:
        """Resume held matches, then start new ones. Returns when there may next be one to start."""
        ladder, look_at = change.ladder, inf
        playing = [[player.bot_id for player in ladder.open[one].players] for one in _playing(ladder)]
        paused = _paused(ladder).keys()
        busy = {bot_id for bot_ids in playing for bot_id in _occupied(ladder, bot_ids)}
        room = MOST_MATCHES - len(playing)
        for tournament_id, match in list(ladder.open.items()):
            bot_ids = [player.bot_id for player in match.players]
            if room <= 0 or not match.held or not all(map(ladder.is_present, match.players)):
                continue
            free = busy.isdisjoint(bot_ids) and paused.isdisjoint(bot_ids)
            if free and tournament_id in ladder.open and not _owner_has_enough(ladder, bot_ids[0], busy):
                busy.update(_occupied(ladder, bot_ids))
                room -= 1
                # A job that still has the lease could save answers that it got while the match was held.
                if tournament_id not in leased and (bots := self._as_entered(change, bot_ids)):
                    resume_match(change, tournament_id, bots)
                else:
                    look_at = now
        candidates = _within_their_share(
            [entry.candidate for entry in ladder.entries.values() if entry.bot_id not in paused], busy, now
        )
        house = ladder.house_versions
        for pair in next_matches(candidates, house, busy, now, room, ladder.matches_started):
            busy.update(_occupied(ladder, pair))
            room -= 1
            if bots := self._as_entered(change, pair):
                start_match(change, bots)
            else:
                look_at = now
        due = next_due([one for one in candidates if one.bot_id not in busy], house) if room > 0 else None
        return look_at if due is None else min(look_at, due)

    def _as_entered(self, change: LadderChange, bot_ids: Sequence[str]) -> list[RegisteredBot] | None:
        """The bots, or None if a crash had left one's entry out of date. That entry is then updated."""
        found: Mapping[str, RegisteredBot] = self._store.bots.many(bot_ids)
        updated = [update_entry(change, bot_id, found.get(bot_id)) for bot_id in bot_ids]
        return None if any(updated) else [found[bot_id] for bot_id in bot_ids]

    def _to_probe(self, change: LadderChange, now: float) -> list[str]:
        """The paused bots to call now. The wait between calls is half the time that the bot has been away.

        A new scheduler counts from its own start, since a bot is often restarted along with the arena.
        """
        earlier, self._probe_at, due = self._probe_at, {}, []
        for bot_id, entry in _paused(change.ladder).items():
            away = now - max(entry.paused_at or now, self._began)
            wait = min(max(away / 2, FIRST_PROBE_SECONDS), LONGEST_WAIT_SECONDS)
            if (probe_at := earlier.get(bot_id, now + wait)) <= now:
                probe_at = now + wait
                due += [bot_id] if self._as_entered(change, [bot_id]) else []
            self._probe_at[bot_id] = probe_at
        return due


def _goes_on(work: OpenWork) -> bool:
    return bool(work.open_tasks) and not any(work.away.values())


def _playing(ladder: LadderState) -> list[str]:
    return [tournament_id for tournament_id, match in ladder.open.items() if not match.held]


def _paused(ladder: LadderState) -> dict[str, Entry]:
    return {bot_id: entry for bot_id, entry in ladder.entries.items() if entry.paused_at is not None}


def _occupied(ladder: LadderState, bot_ids: Iterable[str]) -> list[str]:
    """Who is busy while these bots play, as the matchmaker names them."""
    return [bot_id for bot_id in bot_ids if bot_id not in ladder.house] or [HOUSE_MATCH]


def _may_return_at(entry: Entry) -> float:
    """A bot that keeps coming back without finishing its match waits twice as long each time."""
    wait = FIRST_PROBE_SECONDS * 2 ** min(entry.pauses - 2, 10) if entry.pauses > 1 else 0.0
    return (entry.paused_at or 0.0) + min(wait, LONGEST_WAIT_SECONDS)


def _owner_has_enough(ladder: LadderState, bot_id: str, busy: set[str]) -> bool:
    owners = {one: ladder.entries[one].candidate.owner for one in (bot_id, *busy) if one in ladder.entries}
    own = owners.pop(bot_id, None)
    return sum(owner == own for owner in owners.values()) >= MOST_FOR_AN_OWNER


def _within_their_share(candidates: Sequence[Candidate], busy: set[str], now: float) -> list[Candidate]:
    """The candidates, less those that are due and whose owner has enough others playing or ahead of them."""
    taken = Counter(one.owner for one in candidates if one.bot_id in busy)
    kept = []
    for one in sorted(candidates, key=lambda one: one.due_at):
        if one.due_at <= now and one.bot_id not in busy:
            taken[one.owner] += 1
            if taken[one.owner] > MOST_FOR_AN_OWNER:
                continue
        kept.append(one)
    return kept
