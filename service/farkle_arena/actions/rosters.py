"""The rules of a roster, which are the same for a tournament and a ladder."""

import hmac
import secrets
from collections.abc import Container, Sequence
from typing import NamedTuple

from farkle_arena.store.bots.registry import folded
from farkle_arena.store.core.errors import Conflict
from farkle_arena.store.rosters import RosterItem

from .entry_codes import wrong_code

# Without vowels, digits and `l`, a code spells no word, is not misread, and stays text in a spreadsheet.
_LETTERS = "bcdfghjkmnpqrstvwxz"
_GROUPS, _GROUP_LENGTH = 3, 3


class Claim(NamedTuple):
    roster: list[RosterItem]
    replaced: str | None  # The id of the entered bot that held the code until now.


def with_labels(roster: Sequence[RosterItem], labels: Sequence[str] | None) -> list[RosterItem] | None:
    """The roster that has these labels. One that was there, in any case or spacing, keeps its code."""
    if labels is None:
        return None
    kept, codes = {folded(item.label): item for item in roster}, {item.code for item in roster}
    return [
        kept[folded(label)]._replace(label=label)
        if folded(label) in kept
        else RosterItem(label, _new_code(codes))
        for label in labels
    ]


def _new_code(taken: set[str]) -> str:
    while True:
        groups = ("".join(secrets.choice(_LETTERS) for _ in range(_GROUP_LENGTH)) for _ in range(_GROUPS))
        if (code := "-".join(groups)) not in taken:
            taken.add(code)
            return code


def claim(roster: Sequence[RosterItem], typed: str | None, bot_id: str, entered: Container[str]) -> Claim:
    """Give a personal code to a bot, or refuse. `entered` has the ids of the bots that are entered now."""
    letters = "".join(filter(str.isalnum, folded(typed or ""))).encode()
    own = next((item for item in roster if hmac.compare_digest(_letters_of(item), letters)), None)
    if own is None:
        raise wrong_code(personal=True)
    if bot_id in entered and any(item.bot_id == bot_id for item in roster if item is not own):
        detail = "This bot entered with another personal code. Take it out first, or enter another bot."
        raise Conflict("already_entered", detail)
    freed = [item._replace(bot_id=None) if item.bot_id == bot_id else item for item in roster]
    freed[roster.index(own)] = own._replace(bot_id=bot_id)
    return Claim(freed, own.bot_id if own.bot_id != bot_id and own.bot_id in entered else None)


def _letters_of(item: RosterItem) -> bytes:
    return item.code.replace("-", "").encode()
