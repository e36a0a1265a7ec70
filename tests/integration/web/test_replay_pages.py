"""Whole replays, step by step, held to the events that the API gives."""

import re

import pytest

from tests.support.bots import example
from tests.support.pages import each, links, part, read, table, text

HOUSE = ["bold", "cautious", "random", "max-score", "solver"]
HOUSE_RULES = {
    "base": "greed",
    "target": 1500,
    "toxic": [[2, 2]],
    "full_farkle_penalty": 100,
    "finish": "exact",
    "ending": "equal_turns",
}
# What must be said for each type of event. A step with none of that type must not say it.
TELLTALES = {
    "kept": r"Keep \d",
    "hot_dice": "Hot dice",
    "piggybacked": "Take the offer",
    "rolled": "Threw",
    "voided": "the throw is void",
    "farkled": r"Farkle!|Wimpout!|The turn ends\.",
    "banked": "and bank",
    "crossed": "a cross, which makes",
    "passed": "giving no cross|only the chance to give a cross is lost",
    "penalized": r"(crosses cost|farkles costs|dice costs) ",
    "final_round": "That reaches the target|Last licks",
    "eliminated": "out of the game",
    "left": "It forfeits",
}


def slips(request):
    """Fails at every chance of a cross, and whenever it has three dice to choose from."""
    state = request["state"]
    if not request["practice"] and (state["phase"] == "cross" or len(state["turn"]["roll"]) == 3):
        return {"type": "piggyback", "keep": [1]}
    return example(request)


def check_words(step, said, names):
    types = [event["type"] for event in step["events"] if event["type"] != "won"]
    found = sorted((one.start(), kind) for kind, sign in TELLTALES.items() for one in re.finditer(sign, said))
    told = [kind for _, kind in found]
    if "banked" in types:  # "Keep 1 5 and bank 300" is one sentence, which hot dice follow.
        types.sort(key=lambda kind: kind not in ("kept", "banked"))
    assert told == types, said
    for event in step["events"]:
        name = names[event.get("target", event["player"])]
        if event["type"] == "farkled":
            assert (f"{event['points']:,} points are lost" in said) == bool(event["points"]), said
        elif event["type"] == "banked":
            assert f"and bank {event['points']:,}." in said
        elif event["type"] == "penalized":
            assert f"{name} {event['points']:,} points" in said or not event["points"], said
        elif event["type"] == "crossed":
            assert f"Gave {name} a cross" in said
        elif event["type"] == "eliminated":
            assert f"{name} out of the game" in said


def check_throw(step, threw):
    [rolled] = [event for event in step["events"] if event["type"] == "rolled"]
    dice = re.findall(r'class="die( sun)?"><use href="#face-(\d+)"', threw)
    assert [int(face) for _, face in dice] == rolled["dice"]
    assert [int(face) for sun, face in dice if sun] == [rolled["sun_die"]] * (rolled["sun_die"] is not None)


def walk(arena, game):
    """Checks each step of a game's page, and returns the sorts of thing that happened in it."""
    page, names = read(arena.user, f"/matches/{game['match_id']}/games/{game['game']}"), game["names"]
    assert f"Rules: {game['rules']['base']}" in text(part(page, "p", "rules"))
    shown, crosses, offer, seen = each(part(page, "ol", "steps"), "li"), [0] * len(names), None, set()
    for step, markup in zip(game["steps"], shown, strict=True):
        rows = dict(zip(each(markup, "dt"), each(markup, "dd"), strict=True))
        said = text(" ".join(f"{key} {value}" for key, value in rows.items() if key not in ("Better", "End")))
        check_words(step, said, names)
        if step["dice"]:
            check_throw(step, rows["Threw"])
        action = step["action"] or {"type": None}
        declined = action["type"] == "roll" and not action["keep"] and not step["forced"]
        assert ("Declined the offer" in said) == declined
        assert (
            not declined
            or f"Declined the offer of {offer['turn_points']:,} with {offer['dice_left']} d" in said
        )
        assert ("Fault:" in said) == bool(step["fault"])
        offer = action if action["type"] == "bank" else offer
        for event in step["events"]:
            if event["type"] == "crossed":
                crosses[event["target"]] += 1
            elif event.get("reason") == "crosses":
                crosses[event["player"]] = 0
        assert re.findall(r'"figure">(.*?)<', markup) == [f"{score:,}" for score in step["scores"]]
        marks = [len(one) for one in re.findall(r'class="crosses".*?>(✕*)<', markup)]
        assert marks == (crosses if game["rules"]["crosses"] else [])
        seen |= {event["type"] for event in step["events"]} | ({"declined"} if declined else set())
    return seen


@pytest.mark.parametrize(
    ("rules", "seats", "covered"),
    [
        ("farkle", 2, {"hot_dice", "farkled", "final_round"}),
        ("five-dice", 3, {"crossed", "penalized", "piggybacked", "declined"}),
        ("cosmic-wimpout", 4, {"voided", "eliminated", "hot_dice"}),
        (HOUSE_RULES, 2, {"penalized"}),
    ],
    ids=["farkle", "five-dice", "cosmic-wimpout", "house rules"],
)
def test_a_replay_tells_every_event_in_its_order(arena, rules, seats, covered):
    path = arena.play(HOUSE[:seats], rules=rules, players_per_game=seats, games_per_match=seats, seed="told")
    assert set().union(*(walk(arena, game) for game in arena.user.games(path)[:2])) >= covered


@pytest.mark.parametrize("seats", [2, 3])
def test_every_fault_is_named_linked_and_laid_at_its_bots_door(arena, new_bot, seats):
    arena.user.register("slips", new_bot(slips).url)
    options = {"rules": "five-dice", "players_per_game": seats, "games_per_match": 2 * seats, "seed": "slips"}
    games = arena.user.games(arena.play(["slips", *HOUSE[1:seats]], **options))
    notes, losses = table(part(read(arena.user, f"/matches/{games[0]['match_id']}"), "main", "main")), set()
    for game, row in zip(games, notes, strict=True):
        walk(arena, game)
        page = read(arena.user, f"/matches/{game['match_id']}/games/{game['game']}")
        listed = {links(one, "#")[0]: text(one) for one in each(part(page, "section", "costly"), "li")}
        faults = [(number, step) for number, step in enumerate(game["steps"], 1) if step["fault"]]
        for number, step in faults:
            said, only_a_cross = listed[f"#step-{number}"], step["events"][0]["type"] == "passed"
            assert "slips Fault: the bot chose an illegal action." in said
            assert ("only the chance to give a cross" in said) == only_a_cross
            assert ("The turn is lost" in said) != only_a_cross
            assert ("forfeits the game" in said) == (faults[2:] == [(number, step)])
            losses.add(only_a_cross)
        assert re.findall(r"(\S+): (\d) fault", row["Notes"]) == [("slips", str(len(faults)))] * bool(faults)
    assert losses == {True, False}
