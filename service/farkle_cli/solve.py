"""`farkle solve`: writes a rule set's table of two-player win probabilities."""

import time
from pathlib import Path

import click

from farkle_arena.engine import Rules

from .options import RulesParam, echo_json, json_option
from .terminal import progress_bar


@click.command("solve")
@click.argument("rules", type=RulesParam())
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Where to write the table.  [default: PRESET.table, or custom.table]",
)
@click.option(
    "--exact",
    is_flag=True,
    help="For five-dice: solve offers and crosses too, which takes minutes, and write five-dice.npz.",
)
@json_option
def command(rules: Rules, output: Path | None, exact: bool, as_json: bool) -> None:
    """Compute the best play for two players under RULES: a preset's name, JSON text or a JSON file."""
    # Imported here so that the other commands start without loading the compiler.
    from farkle_arena.solver.exact.offers import PRESET, pack_wins, solve_wins
    from farkle_arena.solver.points import expected_points
    from farkle_arena.solver.tables.shipped import TooLarge, preset_like, solve
    from farkle_arena.solver.tables.solving import why_estimated

    if exact and preset_like(rules) != PRESET:
        raise click.BadParameter(
            f"it is only for {PRESET}; leave it out for other rules", param_hint="--exact"
        )
    output = output or Path(f"{preset_like(rules) or 'custom'}.{'npz' if exact else 'table'}")
    if not output.parent.is_dir():
        raise click.BadParameter(f"there is no folder {output.parent}", param_hint="--output")
    started = time.perf_counter()
    try:
        with progress_bar("Solving") as show:
            if exact:
                wins = solve_wins(show)
                packed, first_player_wins = pack_wins(wins), wins.item(0, 0)
            else:
                table = solve(rules, show)
                packed, first_player_wins, exact = table.to_bytes(), table.wins.item(0, 0), table.exact
        size = output.write_bytes(packed)
    except TooLarge as error:
        raise click.ClickException(f"{error} Lower the target, or use rounder scores.") from None
    except OSError as error:
        raise click.ClickException(f"Cannot write {output}: {error.strerror}.") from None
    report = {
        "output": str(output),
        "bytes": size,
        "exact": exact,
        "first_player_wins": first_player_wins,
        "best_mean_turn": expected_points(rules, True, 0, rules.dice).points,
        "seconds": round(time.perf_counter() - started, 2),
    }
    if as_json:
        echo_json(report)
        return
    reason = why_estimated(rules) or "setbacks so large that the values did not converge"
    accuracy = "exact" if exact else f"an estimate: these rules have {reason}"
    click.echo(f"The first player wins {report['first_player_wins']:.4%} ({accuracy}).")
    click.echo(f"The best mean turn on the board is {report['best_mean_turn']:.2f} points.")
    click.echo(f"Wrote {output} ({size:,} bytes) in {report['seconds']} s.")
