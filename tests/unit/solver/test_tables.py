import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from farkle_arena.engine import PRESETS
from farkle_arena.solver.coach import coach_for
from farkle_arena.solver.lanes import LANES
from farkle_arena.solver.reach import reach_chances
from farkle_arena.solver.slices import finish
from farkle_arena.solver.tables.shipped import Table, TooLarge, needs_solving, shipped_table, solve
from farkle_arena.solver.tables.solving import making_solved_evaluator, start_of_turn
from farkle_arena.solver.throws import throws_for
from farkle_arena.wire import read_rules
from farkle_cli.solve import command

SMALL = read_rules({"target": 1000})


def residual(table):
    """The most by which one pass of the recurrence moves any position."""
    evaluator, wins = finish(making_solved_evaluator(table)), table.wins
    positions = np.resize(np.arange(wins.size), (-(-wins.size // LANES), LANES))
    return max(
        np.abs(
            start_of_turn(evaluator, movers, others)(1 - wins[others, movers]) - wins[movers, others]
        ).max()
        for movers, others in zip(*np.divmod(positions, len(wins)), strict=True)
    )


@pytest.mark.parametrize("preset", PRESETS)
def test_a_shipped_table_satisfies_the_recurrence_of_its_preset(preset):
    table, rules = shipped_table(preset), PRESETS[preset].rules
    assert table.rules == rules
    assert table.exact == (not rules.piggyback and not rules.has_penalties)
    assert np.abs(table.reach - reach_chances(throws_for(rules, True))).max() < 1e-7
    assert residual(table) < 2e-7


def test_the_residual_finds_one_wrong_position():
    table = solve(SMALL)
    table.wins[7, 3] += 1e-5
    assert residual(table) > 5e-6


def test_a_table_is_stored_without_loss():
    table = solve(SMALL)
    read = Table.from_bytes(table.to_bytes())
    assert (read.rules, read.spacing, read.exact) == (SMALL, 50, True)
    assert np.array_equal(read.wins, table.wins)
    assert np.array_equal(read.reach, table.reach)


def test_other_bytes_are_refused():
    stored = solve(SMALL).to_bytes()
    newer = stored[:12] + b"\x02\x00" + stored[14:]
    damaged = [(bad, "damaged") for bad in (stored[:-9], stored[:-1] + bytes([stored[-1] ^ 1]))]
    for bad, reason in ((b"", "not a table"), *damaged, (newer, "format 2")):
        with pytest.raises(ValueError, match=reason):
            Table.from_bytes(bad)


def test_a_table_serves_its_own_rules_alone():
    assert coach_for(replace(SMALL, base="basic"), solve(SMALL)).exact
    with pytest.raises(ValueError, match="other rules"):
        coach_for(replace(SMALL, opening=0), solve(SMALL))


def test_a_preset_under_another_name_needs_no_solving():
    rules = read_rules({"base": "farkle", "scoring": {"four_and_pair": 1500}})
    assert not needs_solving(rules)
    assert coach_for(rules).table is shipped_table("playmonster")
    assert needs_solving(SMALL)


@pytest.mark.parametrize(
    "changes",
    [
        {"target": 1_000_000},
        {"target": 40_000},
        {"scoring": {"single": {"5": 51}}},
        {"opening": 15_000},
        {"base": "thousand", "target": 4000},
        {"scoring": {"six_of_a_kind": 1_000_000}},
    ],
    ids=str,
)
def test_rules_past_the_limits_are_not_solved(changes):
    assert not needs_solving(read_rules(changes))
    with pytest.raises(TooLarge):
        solve(read_rules(changes))


def test_progress_rises_to_one_and_can_abort():
    shares = []
    solve(SMALL, shares.append)
    assert len(shares) > 20
    assert shares == sorted(shares)
    assert shares[-1] == 1
    with pytest.raises(ZeroDivisionError):
        solve(SMALL, lambda share: share / 0)


def test_the_command_writes_the_table_that_ships(tmp_path):
    result = CliRunner().invoke(command, ["greed", "--output", str(tmp_path / "greed.table"), "--json"])
    written = Table.from_bytes((tmp_path / "greed.table").read_bytes())
    assert json.loads(result.stdout)["first_player_wins"] == written.wins[0, 0]
    assert np.abs(written.wins - shipped_table("greed").wins).max() < 1e-7


def test_the_command_explains_a_refusal(tmp_path):
    too_large = CliRunner().invoke(command, ['{"target": 1000000}', "-o", str(tmp_path / "table")])
    assert too_large.exit_code == 1
    assert "too large" in too_large.stderr
    nowhere = CliRunner().invoke(command, ["greed", "-o", str(tmp_path / "missing" / "table")])
    assert "no folder" in nowhere.stderr
    assert not any(tmp_path.iterdir())
