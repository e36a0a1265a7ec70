"""`farkle score`."""

import click

from farkle_arena.engine import IllegalMove, ImpossibleThrow, Rules
from farkle_arena.wire import BadValue, checked_score, read_dice
from farkle_arena.wire.score import KeepJson
from farkle_arena.wire.values import read_face
from farkle_arena.words import faces

from .options import echo_json, json_option, rules_option

_NO_OPTIONS = {
    None: "0 points: a farkle.",
    "instant_win": "An instant win: this throw takes the game.",
    "supernova": "A supernova: the player is out.",
}


@click.command("score")
@click.argument("dice", nargs=-1, required=True)
@click.option("--sun-die", metavar="FACE", help="With cosmic dice, the face on the sun die.")
@rules_option
@json_option
def command(dice: tuple[str, ...], sun_die: str | None, rules: Rules, as_json: bool) -> None:
    """Score a throw, such as 1 5 5, and list every way to keep from it."""
    try:
        thrown = tuple(sorted(read_dice(" ".join(dice), "dice", cubes=rules.cubes)))
        scored = checked_score(rules, thrown, None if sun_die is None else read_face(sun_die, "--sun-die"))
    except (BadValue, IllegalMove, ImpossibleThrow) as error:
        raise click.UsageError(str(error)) from None
    if as_json:
        echo_json(scored)
    elif not scored["options"]:
        click.echo(_NO_OPTIONS[scored["special"]])
    else:
        parts = [
            f"{part['name'].replace('_', ' ')} {faces(part['dice'])} ({part['points']})"
            for part in scored["combinations"]
        ]
        click.echo(f"{scored['score']} points: {', '.join(parts)}")
        for option in scored["options"]:
            click.echo(f"  keep {faces(option['keep']):<11} {option['points']:>5}  {_what_is_left(option)}")


def _what_is_left(option: KeepJson) -> str:
    left = "hot dice" if option["hot_dice"] else f"{option['dice_left']} left"
    if option["sun_die_left"] and not option["hot_dice"]:
        left += ", with the sun die"
    return f"{left}, to clear the {option['flash']}s" if option["flash"] else left
