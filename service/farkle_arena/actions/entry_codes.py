"""Checking the code that a bot's owner typed."""

from farkle_arena.store.bots.owners import matches_digest
from farkle_arena.store.bots.registry import folded
from farkle_arena.store.core import keys
from farkle_arena.store.tournaments.records import Tournament

from .errors import Forbidden


def wrong_code(personal: bool = False) -> Forbidden:
    wanted = "your personal code" if personal else "it"
    return Forbidden(
        f"The entry_code is missing or wrong. Ask the organiser for {wanted}.", "wrong_entry_code"
    )


def is_same_code(typed: str | None, code: str) -> bool:
    """A code is copied from a board, so case and spacing do not count."""
    return typed is not None and matches_digest(_without_spacing(typed), keys.digest(_without_spacing(code)))


def _without_spacing(code: str) -> str:
    return "".join(folded(code).split())


def code_digest(code: str) -> str:
    """The digest that is stored beside a tournament's entry code."""
    return keys.digest(folded(code) or code)


def admits(tournament: Tournament, typed: str | None) -> bool:
    """Whether this is the tournament's entry code, or it has none."""
    if not (digest := tournament.entry_code_digest):
        return True
    if typed is None:
        return False
    if tournament.entry_code and is_same_code(typed, tournament.entry_code):
        return True
    # Format 1 stored only a digest, of the code exactly as its creator typed it.
    return any(matches_digest(spelling, digest) for spelling in (folded(typed), typed.strip(), typed))
