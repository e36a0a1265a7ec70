"""Ladders that settle in a moment, and the bots on them."""

import time

from farkle_arena.views.times import rfc3339

LADDER = "/v1/ladders/farkle"
GAMES = 2  # In a match.
WEEK = 7 * 86_400

# No setting changes these, and with their real values a bot plays 200 games before it is ranked.
_CONSTANTS = {
    "match_games": "farkle_arena.actions.ladder_play.MATCH_GAMES",
    "matches_kept": "farkle_arena.actions.ladder_play.MATCHES_KEPT",
    "timeout_ms": "farkle_arena.actions.ladder_play.DEFAULT_TIMEOUT_MS",
    "max_versions": "farkle_arena.actions.ladder_entries.MAX_VERSIONS",
    "games_to_rank": "farkle_arena.ladder.records.GAMES_TO_RANK",
    "house_rated_after": "farkle_arena.ladder.matchmaker.HOUSE_RATED_AFTER",
    "neighbour_every": "farkle_arena.ladder.matchmaker.NEIGHBOUR_EVERY",
    "burst": "farkle_arena.ladder.pace.BURST",
    "patience": "farkle_arena.store.tournaments.policy.LADDER_PATIENCE_SECONDS",
    "first_probe": "farkle_workers.scheduler.ladders.FIRST_PROBE_SECONDS",
}
_SHORT = {
    "match_games": GAMES,
    "games_to_rank": 2 * GAMES,
    "house_rated_after": 0,
    "patience": 0.2,
    "first_probe": 0.1,
}


def shorten(monkeypatch, **changes):
    """Unless changed, the house bots do not play each other, and a version is ranked after two matches."""
    for name, value in (_SHORT | changes).items():
        monkeypatch.setattr(_CONSTANTS[name], value)


def stored_keys(arena, *words):
    keys = (key.decode() for key in arena.store.database.redis.keys("farkle:*"))
    return sorted(key for key in keys if any(word in key for word in words))


class Course:
    """An organiser's ladder."""

    def __init__(self, arena, organiser=None, **options):
        self.organiser = organiser or arena.user.new_owner()
        self.created = self.organiser.ok("POST", "/v1/ladders", {"name": "Course", **options})
        self.id = self.created["id"]
        self.path = f"/v1/ladders/{self.id}"

    @property
    def standings(self):
        return self.organiser.get(self.path)["standings"]

    @property
    def roster(self):
        return self.organiser.get(f"{self.path}/roster")["items"]

    def change(self, **changes):
        return self.organiser.call("PATCH", self.path, changes)

    def close(self):
        return self.organiser.ok("POST", f"{self.path}/close")


def in_seconds(seconds):
    return rfc3339(time.time() + seconds)


class Entrant:
    """A bot that has entered a ladder."""

    def __init__(self, arena, server, name, owner=None, ladder="farkle", code=None, **options):
        self.server, self.owner = server, owner or arena.user.new_owner()
        self._store, self._ladder = arena.store, ladder
        self.id = self.owner.register(name, server and server.url, **options)["id"]
        self.path = f"/v1/ladders/{ladder}/entries/{self.id}"
        self.owner.ok("PUT", self.path, code and {"entry_code": code})

    @property
    def entry(self):
        return self.owner.get(self.path)

    @property
    def games(self):
        """Of the version that counts, read cheaply enough to be waited for."""
        return next(
            one.row.games for one in self._store.ladders.entries(self._ladder) if one.bot_id == self.id
        )

    @property
    def paused(self):
        return self._store.ladders.read(self._ladder).entries[self.id].paused_at is not None

    def take_version(self, label):
        return self.owner.ok("PATCH", f"/v1/bots/{self.id}", {"version": label})
