"""Everything kept in Redis: its keys, its records, and the queue. The business rules are in `actions`."""

from farkle_arena.settings import Settings

from .bots.exchange import Exchange
from .bots.faults import Faults
from .bots.owners import Owners
from .bots.polls import WaitingPolls
from .bots.presence import Presence
from .bots.registry import Bots
from .core.database import Database
from .core.health import Health
from .core.meters import Meters
from .ladders.registry import Ladders
from .ladders.timetable import Timetable
from .notifications.outbox import Outbox
from .rosters import Rosters
from .tournaments.changes import Tournaments
from .tournaments.mistakes import Mistakes
from .tournaments.results import Results
from .tournaments.storage import Storage
from .work.backlog import Backlog
from .work.leases import Leases
from .work.workers import Workers


class Store:
    """Making one opens no connection."""

    def __init__(self, settings: Settings) -> None:
        self.database = Database(settings.redis_url)
        self.health = Health(self.database)
        self.owners = Owners(self.database)
        self.bots = Bots(self.database)
        self.faults = Faults(self.database)
        self.mistakes = Mistakes(self.database)
        self.results = Results(self.database, self.bots)
        self.storage = Storage(self.database, self.results)
        self.tournaments = Tournaments(self.database, self.results, self.storage)
        self.ladders = Ladders(self.database, settings.ladders, self.bots, self.results)
        self.timetable = Timetable(self.database, settings.ladders)
        self.rosters = Rosters(self.database)
        self.workers = Workers(self.database)
        self.leases = Leases(self.database, self.workers)
        self.backlog = Backlog(self.database)
        self.presence = Presence(self.database)
        self.exchange = Exchange(self.database)
        self.polls = WaitingPolls(self.database, self.exchange)
        self.meters = Meters(self.database)
        self.outbox = Outbox(self.database)
