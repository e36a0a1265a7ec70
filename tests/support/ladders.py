"""Ladders that settle in a moment, and the bots on them."""

LADDER = "/v1/ladders/farkle"
GAMES = 2  # In a match.


def shorten(monkeypatch):
    """The house bots do not play each other, and a version is ranked after two matches."""
    monkeypatch.setattr("farkle_arena.actions.ladder_play.MATCH_GAMES", GAMES)
    monkeypatch.setattr("farkle_arena.ladder.records.GAMES_TO_RANK", 2 * GAMES)
    monkeypatch.setattr("farkle_arena.ladder.matchmaker.HOUSE_RATED_AFTER", 0)
    monkeypatch.setattr("farkle_arena.store.tournaments.policy.LADDER_PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr("farkle_workers.scheduler.ladders.FIRST_PROBE_SECONDS", 0.1)


def stored_keys(arena, *words):
    keys = (key.decode() for key in arena.store.database.redis.keys("farkle:*"))
    return sorted(key for key in keys if any(word in key for word in words))


class Entrant:
    """A bot that has entered the default ladder."""

    def __init__(self, arena, server, name, owner=None, **options):
        self.server, self.owner = server, owner or arena.user.new_owner()
        self._store = arena.store
        self.id = self.owner.register(name, server.url, **options)["id"]
        self.path = f"{LADDER}/entries/{self.id}"
        self.owner.ok("PUT", self.path)

    @property
    def entry(self):
        return self.owner.get(self.path)

    @property
    def games(self):
        """The present version's, read cheaply enough to be waited for."""
        return next(one.row.games for one in self._store.ladders.entries("farkle") if one.bot_id == self.id)

    @property
    def paused(self):
        return self._store.ladders.read("farkle").entries[self.id].paused_at is not None

    def take_version(self, label):
        return self.owner.ok("PATCH", f"/v1/bots/{self.id}", {"version": label})
