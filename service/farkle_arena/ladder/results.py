"""What a match adds to the versions that played it."""

from math import ceil

from farkle_arena.rating.skill import Moments
from farkle_arena.tournament.match import Match

from .changes import PROOF, clearest_shift
from .pace import BURST, SETTLED, house_rest, rest
from .ratings import by_opponent, rate
from .records import ANCHOR, HOUSE_LABEL, HOUSE_ORDER, House, Meeting, Sample, Totals, Version

MAX_SAMPLES = 100  # Older matches have no say in a rating.
MAX_NEIGHBOURS = 20  # Those met longer ago remain only in the version's totals.


def after_match(version: Version, meeting: Meeting, house: House, now: float) -> Version:
    """An entry's version after a match, or a part of one, in which `meeting` was its result."""
    totals = meeting.totals
    if not totals.games:
        return version
    version = _recorded(version, meeting)._replace(failing=2 * totals.forfeits >= totals.games)
    if meeting.opponent in house:
        version = version._replace(
            house_matches=version.house_matches + 1, since_neighbour=version.since_neighbour + 1
        )
        version = _watched(_rated(version, Sample(meeting.opponent, totals.pairs), house), house)
        return version._replace(due_at=now + rest(version.house_matches))
    # A forfeit is a bot's own doing, and would have lost to anyone.
    lost = Sample(ANCHOR, Moments(ceil(totals.forfeits / 2)))
    return _rated(version, lost, house)._replace(since_neighbour=0)


def after_house_match(house: House, bots: tuple[str, str], match: Match, now: float) -> dict[str, Version]:
    """The house after a match between two of its bots, which were sides 0 and 1."""
    after = dict(house)
    for side, bot in enumerate(bots):
        opponent, totals = bots[1 - side], Totals.of(match, side)
        version = _recorded(house[bot], Meeting(opponent, HOUSE_LABEL, totals))
        if totals.pairs.pairs and HOUSE_ORDER.index(opponent) < HOUSE_ORDER.index(bot):
            version = _compacted(version._replace(samples=(*version.samples, Sample(opponent, totals.pairs))))
            played = version.house_matches + 1
            version = version._replace(house_matches=played, due_at=now + house_rest(played))
        after[bot] = version
    for bot in HOUSE_ORDER[1:]:
        after[bot] = after[bot]._replace(rating=rate(after[bot].samples, after))
    return after


def retired(version: Version) -> Version:
    """A version in less room, for when another takes its place. It keeps its rating, and may play again."""
    return _compacted(version)


def _compacted(version: Version) -> Version:
    return version._replace(samples=tuple(map(Sample._make, by_opponent(version.samples).items())))


def _recorded(version: Version, meeting: Meeting) -> Version:
    by_pair = {(met.opponent, met.version): met.totals for met in version.meetings}
    pair = (meeting.opponent, meeting.version)
    by_pair[pair] = by_pair.pop(pair, Totals()).plus(meeting.totals)
    forgotten = [pair for pair in by_pair if pair[0] not in HOUSE_ORDER][:-MAX_NEIGHBOURS]
    meetings = tuple(Meeting(*pair, totals) for pair, totals in by_pair.items() if pair not in forgotten)
    return version._replace(totals=version.totals.plus(meeting.totals), meetings=meetings)


def _rated(version: Version, sample: Sample, house: House) -> Version:
    if not sample.pairs.pairs:
        return version
    samples = (*version.samples, sample)[-MAX_SAMPLES:]
    return version._replace(samples=samples, rating=rate(samples, house))


def _watched(version: Version, house: House) -> Version:
    """The version without what it played before a silent change, if one shows."""
    if version.rating is None:
        return version
    shift = clearest_shift(version.samples, version.rating.value, house)
    if shift.size < PROOF:
        return version
    samples = version.samples[shift.start :]
    # Only a bot that had settled plays a burst again, so one that keeps changing gets few.
    house_matches = BURST // 2 if version.house_matches > SETTLED else version.house_matches
    return version._replace(
        samples=samples, rating=rate(samples, house), house_matches=house_matches, changes=version.changes + 1
    )
