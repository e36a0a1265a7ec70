"""The scheduler's part in the ladders: it starts and counts their matches, and pauses bots that are away."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from math import floor, inf, log2
from zlib import crc32

from redis.exceptions import RedisError

from farkle_arena.actions.ladder_closing import close_if_due
from farkle_arena.actions.ladder_entries import pause, unpause, update_entry
from farkle_arena.actions.ladder_play import awaits_solving, close_match, resume_match, start_match
from farkle_arena.ladder import HOUSE_MATCH, Candidate, next_due, next_matches
from farkle_arena.store import Store
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.core.database import Stale
from farkle_arena.store.core.errors import NotFound
from farkle_arena.store.ladders.change import LadderChange
from farkle_arena.store.ladders.records import Entry
from farkle_arena.store.ladders.state import LadderState
from farkle_arena.store.work.backlog import OpenWork
from farkle_arena.store.work.leases import Lease
from farkle_arena.system.logs import log

MOST_MATCHES = 32  # Of one ladder at once.
MOST_FOR_AN_OWNER = 8  # Likewise, or one owner's slow bots could hold up everyone.
FIRST_PROBE_SECONDS, LONGEST_WAIT_SECONDS = 5.0, 900.0
_MOST_PROBE_DOUBLINGS = 7  # Probes are then 640 s apart.
_AFTER_AN_ERROR_SECONDS = 60.0


class LadderSchedulers:
    """Schedules the ladders that are due. While none is, a tick costs two Redis commands."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._schedulers: dict[str, _LadderScheduler] = {}  # Of the ladders that were due at the last tick.
        self._failed_until: dict[str, float] = {}
        self._began = self._ticked_at = 0.0

    def tick(self, now: float, leases: Sequence[Lease]) -> list[OpenWork]:
        """Do what is due. Returns the ladders' matches that are to be played now, in order of priority.

        When the workers are full, a ladder with few matches in play goes before a ladder with many.
        """
        store, leased = self._store, {lease.task.subject_id for lease in leases}
        queue: list[tuple[int, float, OpenWork]] = []
        returned = store.presence.returned()
        # The first tick looks at every ladder that waits for anything, so that paused bots are probed soon.
        revisions = store.timetable.due(now if self._began else inf, returned)
        self._began = self._began or now
        since, self._ticked_at = self._ticked_at or now, now
        self._schedulers = {
            one: self._schedulers.get(one) or _LadderScheduler(store, one, self._began) for one in revisions
        }
        for ladder_id, scheduler in self._schedulers.items():
            if now < self._failed_until.get(ladder_id, 0.0):
                continue
            try:
                with suppress(NotFound):  # It has just been deleted.
                    own = scheduler.tick(since, now, revisions[ladder_id], returned, leased)
                    own.sort(key=lambda work: work.tournament_id not in leased)
                    if own and own[0].tournament_id in leased:
                        scheduler.played_at = now
                    queue += [(place, scheduler.played_at, work) for place, work in enumerate(own)]
            except RedisError:
                raise
            except Exception:  # It would recur on every tick, and stop the tournaments.
                log("ladder_failed", logging.ERROR, ladder=ladder_id)
                self._failed_until[ladder_id] = now + _AFTER_AN_ERROR_SECONDS
        store.presence.welcome(returned.difference(*(one.paused for one in self._schedulers.values())))
        return [work for *_, work in sorted(queue, key=lambda one: one[:2])]


class _LadderScheduler:
    """Keeps a copy of one ladder, and looks through its entries only when something has changed or is due."""

    def __init__(self, store: Store, ladder_id: str, began: float) -> None:
        self._store, self._id, self._began = store, ladder_id, began
        self._ladder: LadderState | None = None
        self._playing: list[str] = []  # The open matches that are not held.
        self.paused: dict[str, Entry] = {}
        self.played_at = 0.0  # When a worker last had one of its matches.
        self._look_at = 0.0

    def tick(
        self, since: float, now: float, revision: str, returned: Collection[str], leased: set[str]
    ) -> list[OpenWork]:
        """`since` is the time of the tick before. `leased` has the tournaments that a job is working on."""
        if self._ladder is None or self._ladder.revision != revision:
            self._remember(self._store.ladders.read(self._id))
        assert self._ladder is not None
        open_work = self._store.backlog.open_work(self._playing)
        back = [one for one in returned if one in self.paused and _may_return_at(self.paused[one]) <= now]
        if back or not all(map(_goes_on, open_work)) or now >= self._look_at:
            # The change edits the copy in place, so the copy is kept only if the commit succeeds.
            ladder, self._ladder = self._ladder, None
            change, look_at = self._store.ladders.begin_change(ladder, now), inf
            close_if_due(change)
            if not ladder.record.stopped:
                self._close_or_pause(change, open_work)
                for bot_id in back:
                    unpause(change, bot_id)
                start_at = self._start_matches(change, now, leased)
                look_at = min(start_at, self._probe(change, since), ladder.record.closes_at or inf)
            try:
                changed = change.commit()
            except Stale:
                return list(filter(_goes_on, open_work))
            self._log_pauses(ladder)
            self._remember(ladder)
            self._look_at = look_at
            if not (changed and self._playing):  # A commit leaves the ladder due.
                self._store.timetable.set_due(ladder, 0 if self._playing else look_at)
            open_work = self._store.backlog.open_work(self._playing) if changed else open_work
        return list(filter(_goes_on, open_work))

    def _remember(self, ladder: LadderState) -> None:
        self._ladder, self._look_at = ladder, 0.0
        self._playing = _playing(ladder)
        self.paused = {} if ladder.record.stopped else _paused(ladder)

    def _log_pauses(self, ladder: LadderState) -> None:
        if ladder.record.stopped:
            return
        paused = _paused(ladder)
        for bot_id in paused.keys() ^ self.paused.keys():
            log(
                "ladder_bot_paused" if bot_id in paused else "ladder_bot_resumed",
                ladder=self._id,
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
        unavailable = busy | ladder.entries.keys() if awaits_solving(ladder) else busy
        for pair in next_matches(candidates, house, unavailable, now, room, ladder.matches_started):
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

    def _probe(self, change: LadderChange, since: float) -> float:
        """Call the paused bots whose time came since the tick before. Returns when the next one's comes.

        Once only polls are awaited, there is no next time, and the ladder can rest until a bot polls.
        """
        paused = [one for one in _paused(change.ladder).values() if not one.deleted]
        if due := {one.bot_id for one in paused if self._probe_at(one, since) <= change.now}:
            awaited = self._store.timetable.awaiting_poll([one.bot_id for one in paused if one.connected])
            paused = [one for one in paused if one.bot_id not in awaited]
            self._store.presence.probe([one for one in due - awaited if self._as_entered(change, [one])])
        return min((self._probe_at(one, change.now) for one in paused), default=inf)

    def _probe_at(self, entry: Entry, after: float) -> float:
        """The first time after `after` to call a paused bot. The wait is up to half of its time away.

        The times are multiples of the wait, so one look at a ladder serves all its bots. Each ladder has its
        own offset. A new scheduler counts from its start, since a bot is often restarted with the arena.
        """
        after = max(after, entry.paused_at or 0.0)
        away = after - max(entry.paused_at or 0.0, self._began)
        doublings = floor(log2(max(away / 2 / FIRST_PROBE_SECONDS, 1)))
        wait: float = FIRST_PROBE_SECONDS * 2 ** min(doublings, _MOST_PROBE_DOUBLINGS)
        return after + wait - (after + crc32(self._id.encode())) % wait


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
