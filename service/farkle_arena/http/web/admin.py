"""The admin's page: what the arena is doing, who keeps what in it, and the means to remove any of it."""

import re
from dataclasses import dataclass, field

from flask import Response, request

from farkle_arena.actions import owners
from farkle_arena.http.serving.context import store
from farkle_arena.store.bots.owners import Holdings
from farkle_arena.store.bots.registry import RegisteredBot
from farkle_arena.store.ladders.records import Ladder
from farkle_arena.store.tournaments.records import Status, Tournament
from farkle_arena.views.workload import workload
from farkle_arena.wire.sizes import size_in_words

from .paging import cursor, split
from .yours.visitor import private_page, visitor

ROWS = 20  # Of each list.
_ID = re.compile(r"(?:owner|bot|tournament|ladder)_[0-9a-f]{16}")
_MOST_IDS = 5  # In one search.


@dataclass
class AdminLists:
    """What can be renamed or deleted. `cursors` has the query argument that leads to more of each list."""

    owner: Holdings | None = None
    bots: list[RegisteredBot] = field(default_factory=list)
    deleted_bot_ids: list[str] = field(default_factory=list)
    tournaments: list[Tournament] = field(default_factory=list)
    ladders: list[Ladder] = field(default_factory=list)
    cursors: dict[str, float | None] = field(default_factory=dict)


def page() -> Response:
    reader = visitor()
    if not reader.is_admin:
        return private_page("admin", reader)
    sought, all_owners = request.args.get("find", "").strip(), owners.largest(store(), reader)
    first = min(int(cursor("owners") or 0), len(all_owners) - 1)
    running, more_running = _with_status("running")
    scheduled, more_scheduled = _with_status("scheduled")
    return private_page(
        "admin",
        reader,
        sought=sought,
        paged=request.args.keys(),
        listing=_search(sought, all_owners) if sought else _newest(),
        owners=all_owners[first : first + ROWS],
        owner_count=len(all_owners),
        first_owner=first,
        rows=ROWS,
        unended=running + scheduled,
        more_unended=more_running or more_scheduled,
        load=workload(store()),
        memory=store().health.memory(),
        stopped=store().health.why_play_has_stopped(),
        warnings=store().health.warnings(),
        now=store().database.now(),
        size=size_in_words,
    )


def _with_status(status: Status) -> tuple[list[Tournament], bool]:
    """The newest tournaments with this status, and whether there are more."""
    found, _ = store().results.with_status(status, None, ROWS + 1)
    return found[:ROWS], len(found) > ROWS


def _newest(owner: Holdings | None = None) -> AdminLists:
    """One owner's bots, tournaments and ladders, or everybody's tournaments and ladders."""
    owner_id = owner.owner_id if owner else None
    bots, more_bots = split(store().bots.page(cursor("bots"), ROWS + 1, owner_id) if owner else [], ROWS)
    found = store().results.page(cursor("tournaments"), ROWS + 1, owner_id=owner_id)
    tournaments, more_tournaments = split(found, ROWS)
    ladders, more_ladders = split(store().ladders.page(cursor("ladders"), ROWS + 1, owner_id), ROWS)
    cursors = {"bots": more_bots, "tournaments": more_tournaments, "ladders": more_ladders}
    return AdminLists(owner, list(bots), [], list(tournaments), list(ladders), cursors)


def _search(sought: str, all_owners: list[Holdings]) -> AdminLists:
    """`sought` is a bot's name, or any text with ids in it, such as a page's address or a line of the log."""
    ids = list(dict.fromkeys(_ID.findall(sought)))[:_MOST_IDS]
    owner = next((one for one in all_owners if one.owner_id in (sought, *ids)), None)
    listing = _newest(owner) if owner else _with_ids(ids)
    if (named := store().bots.find(sought)) and not named.house and named not in listing.bots:
        listing.bots.append(named)
    return listing


def _with_ids(ids: list[str]) -> AdminLists:
    bot_ids = [one for one in ids if one.startswith("bot_")]
    bots = store().bots.many(bot_ids)
    return AdminLists(
        bots=list(bots.values()),
        deleted_bot_ids=[one for one in bot_ids if one not in bots],
        tournaments=[found for found in map(store().results.find, ids) if found],
        ladders=[found for found in map(store().ladders.find, ids) if found],
    )
