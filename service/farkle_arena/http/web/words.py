"""The templates' filters. None writes a player's name, since the templates place and escape those."""

from collections import Counter
from collections.abc import Callable, Sequence

from farkle_arena.engine import PRESETS, SUN
from farkle_arena.words import counted, faces, move_words, prose, rules_card, rules_words
from farkle_arena.words.faults import WHAT_HAPPENED

_FORMATS = {"round_robin": "Round robin", "gauntlet": "Gauntlet", "swiss": "Swiss", "knockout": "Knockout"}
_TIEBREAKS = {
    "head_to_head": "the games that a bot won against those that it is tied with",
    "opponents_wins": "the points of a bot's opponents, added up, with its own for a bye",
}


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


def ladder_title(ladder_id: str, name: str) -> str:
    """What a sentence calls a ladder. A standing ladder's id is its preset."""
    return f"the {ladder_id} ladder" if ladder_id in PRESETS else name


FILTERS: dict[str, Callable[..., object]] = {
    "cost": prose.cost,
    "counted": counted,
    "duration": prose.duration,
    "face_names": faces,
    "farkle_word": rules_card.farkle_word,
    "fault": WHAT_HAPPENED.__getitem__,
    "format_name": _FORMATS.__getitem__,
    "ladder_title": ladder_title,
    "marked": marked,
    "moment": prose.moment,
    "move": move_words,
    "number": prose.number,
    "percent": prose.percent,
    "points": prose.points,
    "rule_sentences": rules_card.rule_sentences,
    "rules_words": rules_words,
    "scoring_rows": rules_card.scoring_rows,
    "sentence": prose.sentence,
    "signed_percent": prose.signed_percent,
    "tiebreak": _TIEBREAKS.__getitem__,
}
