"""Reads plain values in the spellings that real clients send, and names what is wrong with the rest."""

import codecs
import re
import unicodedata
from collections.abc import Callable, Collection
from difflib import get_close_matches
from typing import Any, TypeVar, cast

import orjson

from farkle_arena.engine import COSMIC, MAX_DICE, STANDARD, SUN, Dice, DiceSet

Json = dict[str, Any]
AnyWord = TypeVar("AnyWord", bound=str)

AMBIGUOUS_NUMBER = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")  # 10.000 is ten, or ten thousand.
_WHOLE_NUMBER = re.compile(
    r"""
    [+-]? (?: [0-9]{1,18} | [1-9][0-9]{0,2} (?P<mark>[,_'\u2019\s]) [0-9]{3} (?:(?P=mark)[0-9]{3}){0,4} )
    (?P<zeros> \.0* )?
    | [+-]? [1-9][0-9]{0,2} (?:\.[0-9]{3}){2,5}
    """,
    re.VERBOSE,
)
_DECIMAL = re.compile(r"[0-9]+\.?[0-9]*|\.[0-9]+")
_BETWEEN_WORDS = re.compile(r"[\s_,\u2010-\u2015-]")
# A dash between two dice parts them. Anywhere else it is a minus, which no face has.
_BETWEEN_DICE = re.compile(r"(?<=[0-9nN])(?:[\u2013-] ?| [\u2013-] )(?=[0-9sS])|[\s,;+/\[\](){}]+")
_YES_OR_NO = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_RUN_OF_FACES = re.compile("10|sun|[0-9]", re.IGNORECASE)
_ANY_FACE = STANDARD.faces | COSMIC.faces
_ANY_FACE_IN_WORDS = f"{STANDARD.faces_in_words} (or, on cosmic dice, 10 or the sun)"
# Control characters, line breaks and direction overrides could forge a log line or a neighbour's row.
_HIDDEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


class BadValue(ValueError):
    """A malformed value. `field` is its dotted path, such as `state.players.0.score`."""

    def __init__(self, field: str, problem: str, code: str = "invalid_value") -> None:
        super().__init__(f"{field}: {problem}")
        self.field, self.problem, self.code = field, problem, code


def parse_json(body: bytes) -> Any:
    """Parse UTF-8 JSON, with or without a BOM. Raises orjson.JSONDecodeError."""
    return orjson.loads(body.removeprefix(codecs.BOM_UTF8))


def dump_json(value: object, default: Callable[[Any], Any] | None = None, option: int | None = None) -> bytes:
    """`orjson.dumps`, with a result that is safe to cache.

    orjson's own result holds on to several times its length in memory, and at least 4 kB, so it is copied.
    """
    return bytes(memoryview(orjson.dumps(value, default, option)))  # noqa: TID251


def shown(value: Any) -> str:
    """A value as an error quotes it: short, whatever its size."""
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else f"a list of {len(value)}"
    if isinstance(value, str):
        return repr(value if len(value) <= 40 else value[:40] + "…")
    try:
        return dump_json(value).decode()
    except orjson.JSONEncodeError:
        return "a number that large" if isinstance(value, int) else f"a {type(value).__name__}"


def suggestion(word: str, known: Collection[str]) -> str:
    close = get_close_matches(word[:40].lower(), known, n=1)
    return f"did you mean {close[0]}?" if close else f"use one of {', '.join(known)}"


def read_int(value: Any, field: str, low: int, high: int) -> int:
    """3, 3.0 and "3" are the same number, and text may group its thousands; 1.5 and true are not numbers."""
    number = value if type(value) is int else _whole_number(value, field)
    if number is None or not low <= number <= high:
        raise BadValue(field, f"must be a whole number from {low} to {high}, not {shown(value)}")
    return number


def _whole_number(value: Any, field: str) -> int | None:
    if type(value) is int or (type(value) is float and value.is_integer()):
        return int(value)
    return _typed_number(value.strip(), field) if type(value) is str else None


def _typed_number(text: str, field: str) -> int | None:
    if AMBIGUOUS_NUMBER.fullmatch(text):
        whole, fraction = text.split(".")
        readings = whole + fraction + (f" or {whole}" if fraction == "000" else "")
        raise BadValue(
            field, f"{text} is ambiguous: its point may mark thousands or decimals; write {readings}"
        )
    if match := _WHOLE_NUMBER.fullmatch(text):
        return int(re.sub("[^0-9-]", "", text.removesuffix(match["zeros"] or "")))
    return None


def read_share(value: Any, field: str) -> float:
    """A number from 0 to 1, also as text."""
    number = float(value) if isinstance(value, str) and _DECIMAL.fullmatch(value.strip()) else value
    if type(number) not in (int, float) or not 0 <= number <= 1:
        raise BadValue(field, f"must be a number from 0 to 1, such as 0.25, not {shown(value)}")
    return float(number)


def as_bool(value: Any) -> bool | None:
    """True or false, also as a word such as "yes" or "off". None for anything else."""
    if isinstance(value, str):
        return _YES_OR_NO.get(value.strip().lower())
    return value if isinstance(value, bool) else None


def read_bool(value: Any, field: str) -> bool:
    if (answer := as_bool(value)) is None:
        raise BadValue(field, f"must be true or false, not {shown(value)}")
    return answer


def find_word(value: Any, words: Collection[AnyWord]) -> AnyWord | None:
    """The one of `words` that was typed, whatever its letter case, spaces, hyphens and underscores."""
    if not isinstance(value, str):
        return None
    if value in words:
        return cast(AnyWord, value)
    typed = _letters(value)
    return next((word for word in words if _letters(word) == typed), None)


def _letters(text: str) -> str:
    return _BETWEEN_WORDS.sub("", text.lower())


def read_word(value: Any, field: str, words: Collection[AnyWord]) -> AnyWord:
    if (word := find_word(value, words)) is None:
        raise BadValue(field, f"must be one of {', '.join(words)}, not {shown(value)}")
    return word


def read_name(value: Any, field: str, longest: int) -> str:
    """One line of visible text, trimmed."""
    if not isinstance(value, str):
        raise BadValue(field, f"must be text, not {shown(value)}")
    name = value.strip()
    if len(name) > longest:
        raise BadValue(field, f"may have {longest} characters at most, not {len(name)}")
    if _HIDDEN.search(name):
        raise BadValue(field, "must be one line of text, without control characters")
    if all(unicodedata.category(character) in ("Cf", "Zs") for character in name):
        raise BadValue(field, "must not be blank")
    return name


def read_list(value: Any, field: str, fewest: int, most: int) -> list[Any]:
    if not isinstance(value, list) or not fewest <= len(value) <= most:
        raise BadValue(field, f"must be a list of {fewest} to {most}, not {shown(value)}")
    return value


def read_object(value: Any, field: str, known: Collection[str]) -> Json:
    """An object with no other keys than `known`."""
    if not isinstance(value, dict):
        raise BadValue(field, f"must be an object, not {shown(value)}")
    for key in value:
        if key not in known:
            raise unknown_field(field, key, known)
    return value


def read_present(value: Any, field: str, known: Collection[str]) -> Json:
    """An object's fields that have a value: typed clients send null for what they leave out."""
    return {key: item for key, item in read_object(value, field, known).items() if item is not None}


def unknown_field(parent: str, key: str, known: Collection[str]) -> BadValue:
    field = f"{parent}.{key[:40]}" if parent else key[:40]
    advice = suggestion(key, known) if known else "this request takes no fields, so leave it out"
    return BadValue(field, f"is not a known field; {advice}", "unknown_field")


def read_dice(
    value: Any, field: str, too_many: str = "wrong_dice_count", cubes: DiceSet | None = STANDARD
) -> Dice:
    """Faces in the order given: a list, or text such as `155`, `1 5 5`, `1-5-5` or `(1, 5, 5)`.

    Where the rules are not yet known, `cubes` is None and the faces of every dice set are read.
    """
    if isinstance(value, str):
        value = _typed_faces(value)
    elif not isinstance(value, list | tuple):
        raise BadValue(field, f"must be a list of dice such as [1, 5, 5], not {shown(value)}")
    if len(value) > MAX_DICE:
        raise BadValue(field, f"has {len(value)} dice, and no game has more than {MAX_DICE}", too_many)
    return tuple(read_face(face, field, cubes) for face in value)


def read_face(value: Any, field: str, cubes: DiceSet | None = None) -> int:
    """A face of these dice, or with None of any. The sun is 0, or its name."""
    face = SUN if find_word(value, ("sun",)) else _whole_number(value, field)
    if face is None or face not in (cubes.faces if cubes else _ANY_FACE):
        faces = cubes.faces_in_words if cubes else _ANY_FACE_IN_WORDS
        raise BadValue(field, f"must be {faces}, not {shown(value)}")
    return face


def _typed_faces(text: str) -> list[str]:
    faces = [face for face in _BETWEEN_DICE.split(text) if face]
    if len(faces) == 1 and "".join(run := _RUN_OF_FACES.findall(faces[0])) == faces[0]:
        return run
    return faces
