"""How well `solver` plays `thousand` and `dix-mille`, where it estimates, and the games that skill saves.

Everything is seeded, so the figures do not depend on the machine.
"""

from functools import partial
from itertools import combinations

from farkle_arena.engine import PRESETS
from farkle_arena.solver.coach import coach_for
from farkle_arena.solver.thresholds import bank_at, to_scale
from tests.benchmarks.games_saved import agreement, coverage, play_match, seeded_row, skill_of


def preset_rows(preset, games):
    rules = PRESETS[preset].rules
    coach, cautious = coach_for(rules), partial(bank_at, to_scale(rules, 300))
    bots = {"solver": coach.best, "max-score": coach.max_score, "cautious": cautious}
    for name, rival in combinations(bots, 2):
        results = play_match(rules, bots[name], bots[rival], games, "saved")
        what = f"{preset}: {name} v {rival}, {games} games"
        if name == "solver":
            skill, (low, high) = skill_of(results.adjusted)
            measured = f"{skill:.1%} ({low:.1%} to {high:.1%})"
            yield seeded_row(f"Skill, {what}", measured, "50%", skill / 0.5, "interval above 50%", low > 0.5)
        yield agreement(f"Same mean, {what}", results)
        adjusted, raw = (
            f"variance {results.adjusted.var():.5f} adjusted",
            f"variance {results.raw.var():.5f} raw",
        )
        yield seeded_row(
            f"Games saved, {what}", adjusted, raw, results.saved, "at least 5×", results.saved >= 5
        )
        worst = min(coverage(results.adjusted, pairs, 4000) for pairs in (10, 50, 500))
        work = f"Worst coverage, {what}, resampled as 20 to 1000"
        yield seeded_row(work, f"{worst:.1%}", "95% nominal", worst / 0.95, "at least 93%", worst >= 0.93)


def measure():
    for preset in ("thousand", "dix-mille"):
        yield from preset_rows(preset, 2000)
