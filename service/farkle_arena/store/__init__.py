"""Everything kept in Redis: its keys, its records, and the queue. The business rules are in `actions`."""

from farkle_arena.settings import Settings

from .backlog import Backlog
from .bots import Bots
from .database import Database
from .exchange import Exchange
from .faults import Faults
from .health import Health
from .ladders import Ladders
from .leases import Leases
from .meters import Meters
from .mistakes import Mistakes
from .owners import Owners
from .polls import WaitingPolls
from .presence import Presence
from .results import Results
from .storage import Storage
from .tournaments import Tournaments
from .workers import Workers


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
        self.ladders = Ladders(self.database, settings.ladders, self.results)
        self.workers = Workers(self.database)
        self.leases = Leases(self.database, self.workers)
        self.backlog = Backlog(self.database)
        self.presence = Presence(self.database)
        self.exchange = Exchange(self.database)
        self.polls = WaitingPolls(self.database, self.exchange)
        self.meters = Meters(self.database)
