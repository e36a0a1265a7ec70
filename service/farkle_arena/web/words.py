"""Numbers, moves and faults in the players' words. Names stay out of them: the templates place those."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime

from farkle_arena.engine import SUN
from farkle_arena.lab.faults import WHAT_HAPPENED
from farkle_arena.wire.words import counted, faces, move_words, rules_words

NOTHING = "–"
_FORMATS = {"round_robin": "Round robin", "gauntlet": "Gauntlet", "swiss": "Swiss", "knockout": "Knockout"}
_TIEBREAKS = {
    "head_to_head": "the games that a bot won against those that it is tied with",
    "opponents_wins": "the points of a bot's opponents, added up, with its own for a bye",
}


def number(value: float | None) -> str:
    return NOTHING if value is None else f"{value:,.1f}".removesuffix(".0").replace("-", "−")


def points(value: float) -> str:
    return f"{number(value)} {'point' if value == 1 else 'points'}"


def sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def percent(share: float | None, digits: int = 1) -> str:
    return NOTHING if share is None else f"{share * 100:z.{digits}f}%".replace("-", "−")


def signed_percent(share: float) -> str:
    return ("+" if round(share * 100, 1) > 0 else "") + percent(share)


def cost(share: float) -> str:
    return percent(share) if share >= 0.0005 or not share else "under 0.1%"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 90 else f"{minutes // 60} h {minutes % 60} min"


def moment(rfc3339: str) -> str:
    return f"{datetime.fromisoformat(rfc3339):%d %b %Y, %H:%M} UTC".lstrip("0")


def marked(
    roll: Sequence[int], keep: Sequence[int], sun_die: int | None = None
) -> list[tuple[int, bool, bool]]:
    """Each die's face, whether it is kept, and whether it is the sun die: the first to show `sun_die`.

    Of equal faces the first are kept and the sun die last. The sun is kept for any face left over.
    """
    sun_face = SUN if SUN in roll else sun_die
    sun_at = roll.index(sun_face) if sun_face in roll else None
    wanted, kept = Counter(keep), [False] * len(roll)
    for index in sorted(range(len(roll)), key=lambda index: index == sun_at):
        kept[index] = wanted.total() > 0 if roll[index] == SUN else wanted[roll[index]] > 0
        wanted[roll[index]] -= kept[index]
    return [(face, kept[index], index == sun_at) for index, face in enumerate(roll)]


FILTERS: dict[str, Callable[..., object]] = {
    "format_name": _FORMATS.__getitem__,
    "tiebreak": _TIEBREAKS.__getitem__,
    "fault": WHAT_HAPPENED.__getitem__,
    "move": move_words,
    "face_names": faces,
    "marked": marked,
    **{
        word.__name__: word
        for word in (
            number,
            points,
            sentence,
            percent,
            signed_percent,
            cost,
            counted,
            duration,
            moment,
            rules_words,
        )
    },
}
