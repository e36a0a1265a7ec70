"""Finds every stored tournament that holds a bot's or an owner's id.

No index lists a ladder's matches by bot, or an owner's deleted bots. Only renaming and deleting need them, so
this scans the keys. Redis does the searching, a few keys at a time, so that no record has to be sent.
"""

from collections.abc import Iterator

from farkle_arena.store.core.database import Database
from farkle_arena.store.core.keys import TournamentKeys

_SCANNED_AT_ONCE = 1000
_ANY_TOURNAMENT = TournamentKeys("tournament_" + "?" * 16).head
_HOLDING = """
local found = {}
for _, key in ipairs(KEYS) do
  if string.find(redis.call('HGET', key, 'record') or '', ARGV[1], 1, true) then found[#found + 1] = key end
end
return found
"""


def tournaments_holding(database: Database, wanted_id: str) -> Iterator[str]:
    """The tournaments' ids. One may come twice, and the wanted id may turn out to be in any of its fields."""
    holding, cursor = database.redis.register_script(_HOLDING), None
    while cursor != 0:
        cursor, heads = database.redis.scan(cursor or 0, _ANY_TOURNAMENT, _SCANNED_AT_ONCE)
        for head in holding(keys=heads, args=[wanted_id]) if heads else ():
            yield head.decode().rpartition(":")[2]
