"""Every Redis key. Users' text never becomes part of one: it is an id that we made, or a digest."""

import hashlib
import re
import secrets
from collections.abc import Iterable

FORMAT = "farkle:format"
PROBE = "farkle:probe"  # Never exists. Deleting it shows whether Redis takes writes.
OWNERS = "farkle:owners"  # Hash: id to the digest of the token.
BOTS = "farkle:bots"  # Hash: id to record.
BOT_NAMES = "farkle:bot-names"  # Hash: digest of the folded name to id.
BOT_ORDER = "farkle:bot-order"  # Sorted by registration.
TOURNAMENT_ORDER = "farkle:tournament-order"  # Sorted by creation.
SCHEDULED = "farkle:scheduled"  # Sorted by starts_at.
RUNNING = "farkle:running"  # Sorted by when each last got a worker.
LEASES = "farkle:leases"  # Hash: task id to lease.
STOP_REQUESTS = "farkle:yields"  # Hash: task id to the token of a lease that is asked to stop.
GRANTS = "farkle:grants"  # Hash: the schedulers' heartbeat, and `count`, which changes with every grant.
WORKERS = "farkle:workers"  # Hash: a worker process's id to what it offers, and its heartbeat.
PINGS = "farkle:pings"  # Hash: the id of a bot that is to be pinged, to the ping's id.
LADDERS = "farkle:ladders"  # Hash: a ladder's id, to a revision that changes with every write to it.
LADDERS_DUE = "farkle:ladders-due"  # Sorted by when each next needs a scheduler.
LADDER_ORDER = "farkle:ladder-order"  # The organisers' ladders, sorted by creation.
CLOSED_LADDERS = "farkle:closed-ladders"  # Sorted by when they closed.
AWAITED = "farkle:awaited"  # Set: the bots that a ladder has paused.
RETURNED = "farkle:returned"  # Set: those of them that have since answered or polled.
DELETED_OWNERS = "farkle:deleted-owners"  # Hash: each owner whose deletion is unfinished, to when it began.
RENAMES = "farkle:renames"  # How many times something has been renamed, which cached lists depend on.
DELIVERIES = "farkle:deliveries"  # Hash: a tournament's or ladder's id to its latest notification.
OUTBOX = "farkle:outbox"  # The ids in DELIVERIES that are pending, sorted by when to check on their jobs.
NOTIFICATIONS_QUEUE = "farkle-notifications"  # The RQ queue that every computing worker reads.
WAKE = "farkle:wake"  # List: schedulers wait on it.
COUNTERS = "farkle:counters"  # Hash: the workers' metrics.
POLLS_HEALTH = "farkle:polls-health"  # Hash: when an API process with polls last beat, and last stalled.
DELETED_BOTS_CHANNEL = "farkle:deleted-bots"  # A channel of ids, so that their polls end.
# The RQ queue whose registry of failed jobs takes in those of workers that have stopped. Nothing is queued.
STOPPED_WORKERS_QUEUE = "farkle-stopped-workers"

_ID = re.compile(r"[a-z]+_[0-9a-f]{16}")


def new_id(kind: str) -> str:
    return f"{kind}_{secrets.token_hex(8)}"


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def worker_queue(worker_id: str) -> str:
    """The name of the RQ queue that one worker process reads."""
    return f"farkle-{worker_id}"


def owner(owner_id: str) -> str:
    """Hash: the owner's counts of `bots`, unended `tournaments`, `storage`, `loans` and `ladders_opened`."""
    return f"farkle:owner:{owner_id}"


def owner_bots(owner_id: str) -> str:
    """Sorted by registration."""
    return f"farkle:owner:{owner_id}:bots"


def owner_tournaments(owner_id: str) -> str:
    """Those that the owner created, sorted by creation."""
    return f"farkle:owner:{owner_id}:tournaments"


def owner_ladders(owner_id: str) -> str:
    """Those that the owner created, sorted by creation."""
    return f"farkle:owner:{owner_id}:ladders"


def owner_entries(owner_id: str) -> str:
    """Set: a bot's id and a ladder's, for each of the owner's entries on an organiser's ladder."""
    return f"farkle:owner:{owner_id}:entries"


def owner_storage(owner_id: str) -> str:
    """The owner's tournaments, sorted by the bytes that each adds to `storage`."""
    return f"farkle:owner:{owner_id}:storage"


def idempotency(owner_id: str, key: str) -> str:
    return f"farkle:owner:{owner_id}:idempotency:{digest(key)}"


def writes(who: str, period: int) -> str:
    return f"farkle:writes:{digest(who)[:32]}:{period}"


def faults(bot_id: str, tournament_id: str) -> str:
    """Sorted by time. A ladder counts as one tournament."""
    return f"farkle:bot:{bot_id}:faults:{tournament_id}"


def faulted_in(bot_id: str) -> str:
    """The tournaments that have faults of the bot, sorted by the time of the latest."""
    return f"farkle:bot:{bot_id}:faulted-in"


def proven_urls(bot_id: str) -> str:
    """Set: digests of the bot's URLs that have played a legal action."""
    return f"farkle:bot:{bot_id}:proven"


def presence(bot_id: str) -> str:
    """Hash: status, seen_at, and for a connected bot polled_until."""
    return f"farkle:bot:{bot_id}:presence"


def ping(bot_id: str, ping_id: str) -> str:
    """The result of a ping, for a minute."""
    return f"farkle:bot:{bot_id}:ping:{ping_id}"


def exchange(bot_id: str, part: str) -> str:
    """A connected bot's `queue`, its `open-polls`, the calls `in-hand`, and each call. They all expire."""
    return f"farkle:bot:{bot_id}:exchange:{part}"


def inbox(inbox_id: str) -> str:
    """List: connected bots' answers to one worker's calls. It expires."""
    return f"farkle:inbox:{inbox_id}"


def polls_channel(process_id: str) -> str:
    """A channel of the names of one API process's polls that have calls."""
    return f"farkle:polls:{process_id}"


def bot_tournaments(bot_id: str) -> str:
    """The tournaments that the bot has entered, sorted by creation. Those that began outlive the bot."""
    return f"farkle:bot:{bot_id}:tournaments"


def bot_ladders(bot_id: str) -> str:
    """Set: the organisers' ladders that the bot is on. An entry there may outlive the bot."""
    return f"farkle:bot:{bot_id}:ladders"


class LadderKeys:
    def __init__(self, ladder_id: str) -> None:
        self.head = head = f"farkle:ladder:{ladder_id}"  # Hash: counts, and an organiser's record.
        self.entries = f"{head}:entries"  # Hash: a bot's id to its entry.
        self.house = f"{head}:house"  # Hash: a house bot's id to its one version.
        self.open = f"{head}:open"  # Hash: the tournament id of each match that has not ended, to its state.
        self.matches = f"{head}:matches"  # The tournament ids of its stored matches, sorted by expiry.
        self.roster = f"{head}:roster"  # String: labels and personal codes.
        self.table = f"{head}:table"  # The solver's table, for rules that ship without one.
        self.faults = f"ladder:{ladder_id}"  # Stands for a tournament's id in the keys of faults.

    def all(self, bot_ids: Iterable[str]) -> list[str]:
        """Every key that a ladder with these entries can have."""
        single = [self.head, self.entries, self.house, self.open, self.matches, self.roster, self.table]
        return single + [self.versions(bot_id) for bot_id in bot_ids]

    def versions(self, bot_id: str) -> str:
        """Hash: a label to that version."""
        return f"{self.head}:versions:{bot_id}"


class TournamentKeys:
    def __init__(self, tournament_id: str) -> None:
        self.head = head = f"farkle:tournament:{tournament_id}"  # Hash: record, revision and game counts.
        self.schedule = f"{head}:schedule"  # String: a row for each match, as `schedules` describes.
        self.matches = f"{head}:matches"  # Hash: number to the match with its tallies, once it is played.
        self.open = f"{head}:open"  # Hash: the tasks still to do, each to its two sides.
        self.checkpoints = f"{head}:checkpoints"  # Hash: task to its unsaved games.
        self.attempts = f"{head}:attempts"  # Hash: task to its starts since it last made progress.
        self.errors = f"{head}:errors"  # Hash: task to why it last failed.
        self.waited = f"{head}:waited"  # Hash: each entrant's attendance, such as the seconds waited for it.
        self.away = f"{head}:away"  # Hash: the entrants that must answer a practice call before they play on.
        self.table = f"{head}:table"  # The solver's table, for rules that ship without one.
        self.roster = f"{head}:roster"  # String: labels and personal codes.

    def games(self, match: int) -> str:
        """List: the finished games in their numbered order."""
        return f"{self.head}:games:{match}"

    def mistakes(self, entrant: int) -> str:
        """Sorted by cost."""
        return f"{self.head}:mistakes:{entrant}"

    def leaks(self, entrant: int) -> str:
        """Hash: a match's number, to what the entrant's costly decisions in it add up to."""
        return f"{self.head}:leaks:{entrant}"

    def working(self) -> list[str]:
        """What is needed only until the tournament ends."""
        return [self.open, self.checkpoints, self.attempts, self.errors, self.waited, self.away]

    def all(self, matches: int, entrants: int) -> list[str]:
        """Every key that a tournament with this many matches and entrants can have."""
        single = list(vars(self).values())
        games = [self.games(match) for match in range(matches)]
        by_entrant = [key(entrant) for key in (self.mistakes, self.leaks) for entrant in range(entrants)]
        return single + games + by_entrant
