"""The form for a new ladder, and for changing one."""

from collections.abc import Sequence
from typing import NamedTuple

from flask import Response

from farkle_arena.engine import DEFAULT_RULES, Rules
from farkle_arena.http.serving.context import store
from farkle_arena.http.web.errors import find_organisers_ladder
from farkle_arena.views.ladders import LadderView, ladder_view
from farkle_arena.views.times import rfc3339

from .house_rules import changes_to_preset, preset_choices, rule_options
from .visitor import Visitor, private_page, visitor


class LadderTerms(NamedTuple):
    """What the form's fields start as."""

    name: str = ""
    roster: Sequence[str] = ()
    entry_code: str | None = None
    closes_at: str | None = None
    notify_url: str | None = None
    rules: Rules = DEFAULT_RULES


def new_page() -> Response:
    return _page(visitor(), LadderTerms())


def edit_page(ladder_id: str) -> Response:
    ladder, reader, terms = find_organisers_ladder(ladder_id), visitor(), None
    if reader.acts_for(ladder.owner_id):
        terms = LadderTerms(
            name=ladder.name,
            roster=[item.label for item in store().rosters.of(ladder)],
            entry_code=ladder.entry_code,
            closes_at=rfc3339(ladder.closes_at),
            notify_url=ladder.receiver.url if ladder.receiver else None,
            rules=ladder.rules,
        )
    return _page(reader, terms, ladder_view(store(), ladder))


def _page(reader: Visitor, terms: LadderTerms | None, edited: LadderView | None = None) -> Response:
    return private_page(
        "ladder_form",
        reader,
        terms=terms,
        edited=edited,
        presets=preset_choices(),
        rule_options=rule_options(),
        house_rules=changes_to_preset(terms.rules) if terms else {},
    )
