"""Games with pits, knock-back and the like go all the way: played, exported, shown and verified."""

import json

import pytest

from tests.support.commands import report
from tests.support.pages import read, text

OWN_RULES = {
    "base": "greed",
    "target": 1000,
    "after_set": "must_roll",
    "scoring": {"custom": [{"dice": [4, 5, 6], "points": 300}]},
}


@pytest.mark.parametrize(
    ("rules", "players", "words"),
    [
        ("thousand", 2, "Being overtaken costs"),
        ("dix-mille", 3, "The run of farkles costs"),
        (OWN_RULES, 2, "4 5 6 scores 300"),
    ],
)
def test_a_tournament_is_exported_as_version_3_and_verifies(arena, tmp_path, rules, players, words):
    bots = ["solver", "cautious", "bold"][:players]
    path = arena.play(bots, rules=rules, players_per_game=players, games_per_match=6, seed="house rules")
    games = arena.user.games(path)
    assert [game["version"] for game in games] == [3] * 6
    pages = (read(arena.user, f"/matches/{game['match_id']}/games/{game['game']}") for game in games)
    assert any(words in text(page) for page in pages)
    export = tmp_path / "games.ndjson"
    export.write_text("\n".join(map(json.dumps, games)))
    code, verified = report("verify", export)
    assert (code, verified["games_verified"]) == (0, 6)


def test_a_recorded_turn_knocks_a_rival_back_and_the_state_plays_on(stateless):
    players = [{"score": 1000}, {"score": 1500, "earlier_scores": [0, 1200]}]
    state = {"rules": "dix-mille", "players": players}
    after = stateless.ok("POST", "/v1/games/record", {"state": state, "points": 500})
    assert after["events"][1] == {
        "type": "penalized", "player": 1, "reason": "knocked_back", "points": 300, "score": 1200
    }  # fmt: skip
    again = stateless.ok("POST", "/v1/games/record", {"state": after["state"], "points": 300})
    assert [(one["score"], one["earlier_scores"]) for one in again["state"]["players"]] == [
        (1000, []),
        (1500, [0, 1200]),
    ]


@pytest.mark.parametrize(("score", "code"), [(220, "below_pit"), (880, "below_barrel")])
def test_a_short_bank_is_refused_with_its_code(stateless, score, code):
    state = {"rules": "thousand", "players": [{"score": score}, {"score": 0}]}
    assert stateless.call("POST", "/v1/games/record", {"state": state, "points": 50}).refusal == (422, code)
