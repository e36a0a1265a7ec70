"""What taking the luck out of results saves in Cosmic Wimpout and under each house rule. It is seeded."""

from functools import partial

from farkle_arena.solver.coach import coach_for
from farkle_arena.solver.tables.shipped import needs_solving, solve
from farkle_arena.solver.thresholds import bank_at, to_scale
from farkle_arena.wire import read_rules
from farkle_arena.words import rules_words
from tests.benchmarks.games_saved import agreement, seeded_row
from tests.benchmarks.tables import play_table

HOUSE_RULES = (
    {"finish": "exact"},
    {"instant_win": [[1] * 6], "toxic": [[2] * 4]},
    {"full_farkle_penalty": 500},
    {"ending": "equal_turns"},
    {"ending": "last_licks"},
)


def saving_rows(rules, seats, games):
    """`max-score` against `cautious` in every other seat."""
    rules = read_rules(rules)
    coach = coach_for(rules, solve(rules) if needs_solving(rules) else None)
    bots = [coach.max_score, *[partial(bank_at, to_scale(rules, 300))] * (seats - 1)]
    results = play_table(rules, bots, games // seats, "saved", coach)[0]
    what = f"{rules_words(rules)}, {seats} seats, {games} games"
    adjusted, raw = f"variance {results.adjusted.var():.5f} adjusted", f"variance {results.raw.var():.5f} raw"
    yield seeded_row(f"Games saved, {what}", adjusted, raw, results.saved, "at least 5×", results.saved >= 5)
    yield agreement(f"Same mean, {what}", results)


def measure():
    for seats in (2, 4):
        yield from saving_rows("cosmic-wimpout", seats, 1000)
    for options in HOUSE_RULES:
        yield from saving_rows({"target": 5000} | options, 2, 600)
