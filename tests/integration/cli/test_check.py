import json
import ssl
import threading

import pytest
import trustme
from standardwebhooks import Webhook

from farkle_arena.engine import DEFAULT_RULES
from farkle_arena.solver.coach import coach_for
from farkle_arena.wire import dump_move, read_state
from tests.support.bots import example, never_bank
from tests.support.commands import PATIENT, refusal, report, run, words

SHORT = ("--rules", "greed", "--concurrency", 1)


def test_a_sound_bot_meets_every_kind_of_position_alone_and_side_by_side(new_bot):
    bot = new_bot(keep_calls=True)
    code, checked = report("check", bot.url, *PATIENT)
    assert (code, checked["sound"], checked["failures"]) == (0, True, [])
    assert [calls["concurrency"] for calls in checked["latency"]] == [1, 4]
    assert all(0 < calls["p50_ms"] <= calls["max_ms"] for calls in checked["latency"])
    requests = [json.loads(body) for _, body in bot.calls]
    states = [request["state"] for request in requests]
    assert len(requests) == 1 + 2 * sum(game["passed"] for game in checked["rules"])
    assert {state["rules"]["base"] for state in states} == {"farkle", "five-dice"}
    assert {state["phase"] for state in states} == {"start", "keep", "cross"}
    assert any(state["closer"] is not None for state in states)
    assert any(not state["players"][state["current"]]["on_board"] for state in states)
    assert any(request["legal_actions"][0]["hot_dice"] for request in requests)
    assert any(request["last_fault"] for request in requests)


def test_choices_are_graded_against_the_solver(new_bot):
    def perfect(request):
        return dump_move(coach_for(DEFAULT_RULES).advise(read_state(request["state"])).actions[0][0])

    options = ("--rules", "farkle", "--concurrency", 1, *PATIENT)
    _, best = report("check", new_bot(perfect).url, *options)
    assert (best["rules"][0]["mean_cost"], best["mistakes"]) == (0, [])
    code, reckless = report("check", new_bot(never_bank).url, *options)
    assert code == 0
    assert reckless["rules"][0]["mean_cost"] > reckless["rules"][0]["cautious_mean_cost"] > 0
    worst = reckless["mistakes"][0]
    advice = coach_for(DEFAULT_RULES).advise(read_state(worst["state"])).actions
    values = {json.dumps(dump_move(move)): value for move, value in advice}
    assert values[json.dumps(worst["best"])] == advice[0][1]
    assert worst["cost"] == pytest.approx(advice[0][1] - values[json.dumps(worst["played"])], abs=1e-6)
    assert worst["words"]["played"].endswith(f"risking {worst['played']['turn_points']:,}")


def test_a_failure_shows_the_request_the_reply_and_what_to_change(new_bot):
    bot = new_bot(
        lambda request: {"type": "roll"} if request["state"]["phase"] == "cross" else example(request)
    )
    result = run("check", bot.url, "--rules", "five-dice", *PATIENT)
    assert result.exit_code == 1
    assert "illegal_action in 12 positions: cross." in words(result)
    assert 'Reply: 200 {"type": "roll"}' in words(result)
    assert "Change: Return one of the request's legal actions" in words(result)
    (request,) = (line for line in result.stdout.splitlines() if len(line) >= 80)
    assert json.loads(request.removeprefix("  Request:"))["state"]["phase"] == "cross"


@pytest.mark.parametrize(
    ("misbehave", "kind", "mend"),
    [
        (lambda handler, _: handler.reply(b"", 308, Location="/bot/"), "bad_status", "redirects to"),
        (lambda handler, _: handler.reply(b"", 401), "bad_status", "--secret"),
        (lambda handler, _: handler.reply(b"", 405), "bad_status", "Accept POST"),
        (lambda handler, _: handler.reply(b"", 500), "bad_status", "its own output"),
        (lambda handler, _: handler.reply(b"<html>"), "bad_reply", "as JSON"),
        (lambda handler, _: handler.reply(b" " * 100_000), "too_large", "the action alone"),
        (lambda handler, _: 1 / 0, "unreachable", "a crash"),
    ],
)
def test_each_fault_has_its_mend_and_ten_in_a_row_end_the_check(new_bot, misbehave, kind, mend):
    code, checked = report("check", new_bot(misbehave=misbehave).url, *SHORT, *PATIENT)
    assert (code, checked["gave_up"]) == (1, True)
    assert [failure["kind"] for failure in checked["failures"]] == [kind] * 10
    assert mend in checked["failures"][0]["mend"]


def test_a_slow_bot_times_out(new_bot):
    bot = new_bot(misbehave=lambda handler, _: handler.rfile.read(1))
    _, checked = report("check", bot.url, *SHORT, "--timeout-ms", 10)
    assert {failure["kind"] for failure in checked["failures"]} == {"timeout"}


def test_a_bot_that_fails_only_side_by_side_is_told_so(new_bot):
    busy = threading.Lock()

    def one_at_a_time(handler, _):
        if not busy.acquire(blocking=False):
            return handler.reply(b"busy", 503)
        threading.Event().wait(0.003)
        busy.release()
        return False

    code, checked = report("check", new_bot(misbehave=one_at_a_time).url, "--rules", "greed", *PATIENT)
    assert code == 1
    assert {failure["concurrency"] for failure in checked["failures"]} == {4}
    assert "max_concurrency" in checked["failures"][0]["mend"]


def test_a_reply_cannot_steer_the_terminal(new_bot):
    bot = new_bot(misbehave=lambda handler, _: handler.reply("\x1b[2J\x9b\u202e[/b]\r\a".encode()))
    assert r"Reply: 200 \x1b[2J\x9b\u202e[/b]\r\x07" in words(run("check", bot.url, *SHORT, *PATIENT))


def test_batches_are_signed_and_hold_different_games(new_bot):
    bot, secret = new_bot(keep_calls=True), "whsec_c2VjcmV0"
    assert run("check", bot.url, *SHORT, *PATIENT, "--batch-size", 7, "--secret", secret).exit_code == 0
    batches = [Webhook(secret).verify(body, headers) for headers, body in bot.calls]
    assert max(len({request["game_id"] for request in batch}) for batch in batches) == 7


def test_every_request_of_a_large_failed_batch_is_reported(new_bot):
    bot = new_bot(misbehave=lambda handler, _: handler.reply(b"{}"))
    _, checked = report("check", bot.url, "--rules", "farkle", *PATIENT, "--batch-size", 1000)
    assert len(checked["failures"]) == checked["rules"][0]["positions"] > 50
    assert "array" in checked["failures"][0]["mend"]


def test_a_batch_that_is_too_large_for_the_server_is_explained(new_bot):
    bot = new_bot(
        misbehave=lambda handler, _: (
            int(handler.headers["Content-Length"]) > 102_400 and handler.reply(b"", 413)
        )
    )
    _, checked = report("check", bot.url, "--rules", "farkle", *PATIENT, "--batch-size", 100)
    assert "Raise its limit, or lower the batch size" in checked["failures"][0]["mend"]


def test_a_private_authority_is_trusted_only_through_the_ca_bundle(new_bot, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(bundle := str(tmp_path / "ca.pem"))
    url = new_bot(tls=context).url
    assert "set FARKLE_CA_BUNDLE" in refusal("check", url)
    assert run("check", url, *SHORT, *PATIENT, FARKLE_CA_BUNDLE=bundle).exit_code == 0
    assert "names no file" in refusal("check", url, FARKLE_CA_BUNDLE=bundle + "x")


def test_a_dead_url_says_what_to_do_and_keeps_its_password(new_bot):
    bot = new_bot()
    bot.stop()
    line = refusal("check", bot.url.replace("//", "//me:hidden@") + "?key=hidden")
    assert f"Cannot reach {bot.url}." in line
    assert "Start the bot" in line
    assert "hidden" not in line


def test_a_query_that_a_reply_repeats_stays_out_of_the_report(new_bot):
    bot = new_bot(misbehave=lambda handler, _: handler.reply(handler.path.encode(), 308))
    assert "hidden" not in run("check", bot.url + "?key=hidden", *SHORT, *PATIENT, "--json").stdout


def test_bad_input_gets_one_clear_line(new_bot):
    url = new_bot().url
    bare = url.removeprefix("http://")
    assert f"needs its scheme, as in '{url}'" in refusal("check", bare)
    for wrong in (f"ftp://{bare}", "http://", "http://127.0.0.1:port/", f"{url}a b"):
        assert "http or https URL" in refusal("check", wrong)
    assert "whsec_" in refusal("check", url, "--secret", "not base64")
    assert "did you mean farkle" in refusal("check", url, "--rules", "farkel")
