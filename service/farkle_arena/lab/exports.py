"""Reads exported games one at a time: NDJSON, or replays that were pretty-printed."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import IO, Any, NamedTuple

import orjson

from farkle_arena.engine import DEFAULT_RULES, Crosses, FarkleStreak, Rules
from farkle_arena.game.replays import REPLAY_VERSION
from farkle_arena.game.seating import MAX_SEATS, MIN_SEATS
from farkle_arena.wire import BadValue, Json, parse_json, read_rules
from farkle_arena.wire.rule_options import RULES
from farkle_arena.wire.values import read_int, read_list, shown

from .errors import CannotJudge

_LONGEST_GAME = 1 << 28  # Bytes. A game that reached every limit would still fit.
_MOST = 10**15
_ARRAY_OF_GAMES = re.compile(rb"\[\s*(\{|$)")
_GZIP_MAGIC = b"\x1f\x8b"
_NOT_UTF8 = "not UTF-8 text; save the export as it comes, as `curl -o FILE` does"
_EVERY_RULE = RULES.dump(replace(DEFAULT_RULES, crosses=Crosses(), farkle_streak=FarkleStreak()))


class ExportedGame(NamedTuple):
    """A replay as read from a file: where it says it was played, and `record`, all of it, not yet checked."""

    tournament_id: str | None
    match_id: str | None
    match_number: int
    game: int
    seed_hash: str
    seed: str | None
    bots: tuple[str, ...]
    names: tuple[str, ...]
    rules: Rules
    record: Json


class Unreadable(Exception):
    """Text that cannot be read as a game, and so shows nothing for or against the games around it."""

    def __init__(self, problem: str, line: int, may_be_game: bool) -> None:
        super().__init__(problem)
        self.line, self.may_be_game = line, may_be_game


def records(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each game's text, and each stray line, with the line that it starts on."""
    start, gathered = 0, bytearray()
    for number, line in enumerate(iter(partial(file.readline, _LONGEST_GAME), b""), 1):
        line = line.removeprefix(codecs.BOM_UTF8).rstrip()
        if len(gathered) + len(line) >= _LONGEST_GAME:
            raise CannotJudge(f"Line {number} is too long to be a game.")
        if number == 1 and line.startswith(_GZIP_MAGIC):
            raise CannotJudge("This file is compressed. Unpack it with `gunzip`, or use `curl --compressed`.")
        if number == 1 and _ARRAY_OF_GAMES.match(line):
            raise CannotJudge(
                "This is a JSON array. Put each game on a line of its own, as `jq -c '.[]'` does."
            )
        if gathered and line.startswith(b"{"):  # The last game broke off, and must not swallow this one.
            yield start, bytes(gathered)
            gathered.clear()
        if gathered or line == b"{":  # Pretty-printed, as far as the next brace in the margin.
            start = start if gathered else number
            gathered += line + b"\n"
            if line == b"}":
                yield start, bytes(gathered)
                gathered.clear()
        elif line:
            yield number, line
    if gathered:
        yield start, bytes(gathered)


def read_replay(text: bytes, line: int) -> ExportedGame:
    """One of `records`. Raises Unreadable, or BadValue for a game with a field that no export would have."""
    try:
        record = parse_json(text)
    except orjson.JSONDecodeError as error:
        may_be_game = text.startswith(b'{"') or b'"seed_hash"' in text
        raise Unreadable(_why_not_json(text, error), line + error.lineno - 1, may_be_game) from None
    if not isinstance(record, dict) or not record.keys() & {"steps", "seed_hash"}:
        raise Unreadable("not a game, which is a JSON object with a version and steps", line, False)
    if "version" not in record:
        raise Unreadable("not a game, since it has no version", line, "steps" in record)
    if (version := read_int(record["version"], "version", 1, _MOST)) > REPLAY_VERSION:
        problem = f"format version {version}, but this release reads {REPLAY_VERSION}; upgrade farkle-arena"
        raise Unreadable(problem, line, True)
    if not isinstance(record.get("rules"), dict):
        raise BadValue("rules", f"must be an object, not {shown(record.get('rules'))}")
    return ExportedGame(
        _optional_text(record, "tournament_id"),
        _optional_text(record, "match_id"),
        read_int(record.get("match_number"), "match_number", 0, _MOST),
        read_int(record.get("game"), "game", 0, _MOST),
        _text(record.get("seed_hash"), "seed_hash"),
        _optional_text(record, "seed"),
        bots := _by_seat(record, "bots", MIN_SEATS, MAX_SEATS),
        _by_seat(record, "names", len(bots), len(bots)),
        read_rules(_known(record["rules"], _EVERY_RULE)),
        record,
    )


def _why_not_json(text: bytes, error: orjson.JSONDecodeError) -> str:
    try:  # Incremental, since a file may be cut off inside a letter.
        codecs.getincrementaldecoder("utf-8")().decode(text)
    except UnicodeDecodeError:
        return _NOT_UTF8
    if b"\0" in text:  # The lines of UTF-16, after the one with its mark.
        return _NOT_UTF8
    if not text.startswith(b"{"):
        return "not JSON, so not a game"
    if text.count(b"{") > text.count(b"}"):
        return "the game stops short, as in a download that was cut off"
    return f"not JSON ({error.msg})"


def _text(value: Any, field: str) -> str:
    if not isinstance(value, str):
        raise BadValue(field, f"must be text, not {shown(value)}")
    return value


def _optional_text(record: Json, field: str) -> str | None:
    return None if record.get(field) is None else _text(record[field], field)


def _by_seat(record: Json, field: str, fewest: int, most: int) -> tuple[str, ...]:
    return tuple(_text(value, field) for value in read_list(record.get(field), field, fewest, most))


def _known(value: Any, shape: Any) -> Any:
    """Without fields that a later release added. One that changed the play shows as a mismatch."""
    if isinstance(value, dict) and isinstance(shape, dict):
        return {key: _known(item, shape[key]) for key, item in value.items() if key in shape}
    return value
