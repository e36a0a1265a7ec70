"""The pages on which a visitor acts: who is shown what, and that their forms keep up with the API."""

import html
import re

import pytest

from farkle_arena.engine import PRESETS
from farkle_arena.http.api.shapes.tournaments import TournamentRequestSchema
from farkle_arena.http.web.yours.length import decisions_a_game
from farkle_arena.wire.rules import dump_rules
from farkle_arena.words.faults import mend
from tests.support.bots import is_practice
from tests.support.users import User, in_process


@pytest.fixture
def read(arena):
    """A page's reply, with a user's token."""
    return lambda user, path: User(in_process(arena.app), user.token).call("GET", path)


def paths_in(value, path):
    if not isinstance(value, dict):
        return {path}
    return {inner for key in value for inner in paths_in(value[key], f"{path}.{key}")}


def test_the_form_has_a_field_for_every_term_and_every_rule(arena, read):
    names = set(
        re.findall(
            r'<(?:input|select|textarea)[^>]* name="([^"]+)"',
            read(arena.user, "/tournaments/new").body.decode(),
        )
    )
    rules = {path for preset in PRESETS.values() for path in paths_in(dump_rules(preset.rules), "rules")}
    terms = set(TournamentRequestSchema().fields) - {"rules", "follows"}  # Only a rematch sends `follows`.
    assert names - {"_expected", "token"} == terms | rules - {"rules.dice_set"}


def test_what_is_private_is_shown_to_its_owner_alone_and_never_stored(arena, read, new_bot):
    owner = arena.user.new_owner()
    bot = owner.register("mine", new_bot().url + "private-path")
    page = owner.create([], entry="open", entry_code="private-code").removeprefix("/v1")
    private = ["/yours", f"/yours/bots/{bot['id']}", f"/yours{page}", f"{page}/edit"]
    assert [b"private-" in read(owner, path).body for path in private] == [True] * 4
    assert {read(owner, path).headers["Cache-Control"] for path in private} == {"no-store"}
    others = (arena.user, owner.new_owner(), owner.with_token("wrong"))
    anywhere = [*private, page, f"/tournaments/new?like={page.rpartition('/')[2]}"]
    replies = [read(user, path) for user in others for path in anywhere] + [read(owner, page)]
    assert {(reply.status, b"private-" in reply.body) for reply in replies} == {(200, False)}
    assert not [path for path in anywhere if owner.token.encode() in read(owner, path).body]


def test_a_copy_of_a_tournament_starts_with_its_entry_code(arena, read):
    owner = arena.user.new_owner()
    model = owner.create([], entry="open", entry_code="dice-cup").rpartition("/")[2]
    assert b'value="dice-cup"' in read(owner, f"/tournaments/new?like={model}").body


def test_a_fault_has_the_same_mend_in_the_api_and_on_its_owners_page(arena, read, new_bot):
    owner = arena.user.new_owner()
    server = new_bot(misbehave=lambda handler, body: not is_practice(body) and handler.reply(b"", 405))
    bot = owner.register("lost", server.url)
    arena.play(["lost", "bold"], games_per_match=2, rules="greed")
    faults = owner.get("/v1/bots/lost/faults")["items"]
    assert {fault["mend"] for fault in faults} == {mend("bad_status", 405, 1)}
    page = html.unescape(read(owner, f"/yours/bots/{bot['id']}").body.decode())
    assert faults[0]["mend"] in page
    assert f"HTTP error: {len(faults)} times" in page


def estimate(arena, **typed):
    usual = {"rules.base": "farkle", "format": "round_robin", "entry": "open", "bots": []}
    reply = User(in_process(arena.app)).call("POST", "/tournaments/new/length", usual | typed)
    return " ".join(re.sub(r"<[^>]*>", "", reply.body.decode()).split())


@pytest.mark.parametrize("terms", [{"format": "swiss"}, {"format": "knockout"}, {"players_per_game": 3}])
def test_the_estimate_counts_the_games_that_the_api_does(arena, terms):
    bots = ["random", "bold", "cautious", "max-score", "solver"]
    path = arena.user.admin.create(bots, entry="open", games_per_match=6, **terms)
    games = arena.user.get(path)["progress"]["games_total"]
    assert estimate(arena, bots=bots, games_per_match="6", **terms).startswith(
        f"5 bots, {games} games: about"
    )


def test_the_estimate_for_a_class_spans_its_five_measured_minutes_and_their_fourfold(arena):
    words = estimate(arena, _expected="30", games_per_match="20")
    least, most = map(int, re.match(r"30 bots, 8,700 games: about (\d+) min to (\d+) min", words).groups())
    assert (least, most) == (pytest.approx(4, abs=1), pytest.approx(19, abs=2))


@pytest.mark.parametrize("typed", [{"_expected": "1000000"}, {"games_per_match": "x"}, {"rules.base": []}])
def test_no_estimate_is_made_of_nonsense(arena, typed):
    assert "cannot be estimated" in estimate(arena, **{"_expected": "4"} | typed)


def test_the_estimates_decisions_are_near_those_of_real_games(arena):
    path = arena.play(["cautious", "max-score"], rules="farkle", games_per_match=20, seed="s")
    steps = [step for game in arena.user.games(path) for step in game["steps"]]
    decisions = sum(not step["forced"] for step in steps) / 40
    assert decisions_a_game("farkle") == pytest.approx(decisions, rel=0.25)
