"""connect.py as a student runs it: on a bare Python, in an empty folder, against a real arena."""

import itertools
import json
import re
import runpy
import shutil
import signal
import ssl
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
import trustme

from farkle_arena.system.starters import STARTERS, join_line
from tests.support.arena import Arena
from tests.support.browser import Site
from tests.support.misbehaviour import hangs, says
from tests.support.nginx import needs_nginx, nginx
from tests.support.pages import text
from tests.support.processes import Deployment, Process, is_alive, run_farkle
from tests.support.proxy import HOST, Proxy
from tests.support.redis_server import RedisServer
from tests.support.students import BARE_PYTHON, EXAMPLES, GAMES, READY, Student, outcome, run_line
from tests.support.waiting import free_port, wait_for


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    redis = RedisServer()
    deployed = Deployment(
        redis.url, tmp_path_factory.mktemp("arena"), ladders="greed,basic", max_ladder_entries=1
    )
    yield deployed.start_all(workers=1)
    deployed.close()
    redis.close()


@pytest.fixture(scope="module")
def undisturbed(site):
    """How the starter fares when it is called directly."""
    port = free_port()
    bot = Process([*BARE_PYTHON, EXAMPLES / "bot.py", port], site.api.log.with_name("bot.log"))
    try:
        bot.wait_for_output("Listening")
        site.user.admin.register("direct", f"http://127.0.0.1:{port}/")
        return outcome(site, "direct", site.user.admin.create(["direct", "cautious"], **GAMES))
    finally:
        bot.kill()


@pytest.fixture
def student(site, tmp_path):
    someone = Student(site, tmp_path)
    yield someone
    for process in someone.started:
        process.kill()


@pytest.fixture
def proxy():
    server = Proxy("ann:p@ss word")
    server.url = f"http://ann:p%40ss%20word@{server.address}"
    yield server
    server.stop()


def lesson(site, **options):
    return site.user.admin.create(["cautious"], entry="open", **GAMES | options)


def test_a_student_runs_the_pages_one_command_and_plays(site, student, undisturbed):
    (student.folder / "bot.py").unlink()
    path = lesson(site, entry_code="dice")
    page = site.url + path.removeprefix("/v1")
    shown = re.search("curl -sSL .*? --code CODE", text(site.user.call("GET", path[3:]).body.decode()))[0]
    running = run_line(student, shown.replace("NAME", f"'{student.name}'").replace("CODE", "dice"))
    pasted = [f"{site.url}/", "bot.py", "--name", student.name, "--enter", page, "--code", "dice"]
    running.wait_for_output(READY)
    site.user.admin.ok("POST", f"{path}/start")
    assert outcome(site, student.name, path)[0::3] == (2, 0)
    assert student.play() == undisturbed
    assert site.user.call("GET", re.search(r"/bots/\w+", running.output)[0]).status == 200
    assert student.token_file.stat().st_mode & 0o777 == 0o600
    assert json.loads(student.token_file.read_text())["token"] not in running.output
    assert running.stop(signal.SIGINT) == 0
    student.run(*BARE_PYTHON, "connect.py", *pasted).wait_for_output(READY)


@pytest.mark.parametrize(("runner", "starter"), [("node", "bot.js"), ("java", "Bot.java")])
def test_the_command_fetches_another_language_and_finds_it_again(site, student, undisturbed, runner, starter):
    if not shutil.which(runner):
        pytest.skip(f"{runner} is not on PATH.")
    (student.folder / "bot.py").unlink()
    line = join_line(site.url, name=f"'{student.name}'")
    (running := run_line(student, f"{line} --bot {starter.lower()}")).wait_for_output(READY)
    assert student.play() == undisturbed
    bots_processes = running.descendants()
    assert running.stop() == 0
    assert [process for process in bots_processes if is_alive(process)] == []
    assert (student.folder / starter).read_bytes() == (EXAMPLES / starter).read_bytes()
    run_line(student, line).wait_for_output(f"Your bot is {starter}")
    assert not (student.folder / "bot.py").exists()


def test_the_command_keeps_an_edited_bot(site, student):
    student.write("raise SystemExit('mine')")
    run_line(student, join_line(site.url, name="Ann")).popen.wait(30)
    assert (student.folder / "connect.py").exists()
    assert (student.folder / "bot.py").read_text() == "raise SystemExit('mine')"


@pytest.mark.parametrize(
    ("tournament", "why"),
    [("", "put a name of your own"), ("tournament_abcdef", "No tournament or ladder has this address")],
)
def test_the_command_says_what_is_wrong_with_it(site, student, tournament, why):
    ended = run_line(student, join_line(site.url, tournament))
    assert ended.popen.wait(30) == 1
    assert why in ended.output


def test_the_first_rounds_command_connects_for_the_second(site, student):
    first = lesson(site, name="Round 1", entry_code="Blue Dice")
    line = join_line(site.url, first.rpartition("/")[2], name=f"'{student.name}'") + " --code bluedice"
    (running := run_line(student, line)).wait_for_output(READY)
    site.user.admin.ok("POST", f"{first}/start")
    site.user.wait_for_end(first)
    running.stop(signal.SIGINT)
    second = student.start_match(name="Round 2")
    again = run_line(student, line)
    assert outcome(site, student.name, second)[0::3] == (2, 0)
    assert re.search("Round 1 has ended.*\nEntered in Round 2", again.output)
    late = run_line(student, line.replace(student.name, f"Late {student.name}"))
    assert late.popen.wait(30) == 1
    assert "It has already ended, without your bot." in late.output


@needs_nginx
def test_the_command_works_behind_a_tls_proxy_that_is_not_trusted(site, student):
    """The proxy also refuses Python's own user agent, as Cloudflare does. The folder's connect.py is old."""
    (student.folder / "bot.py").unlink()
    student.write("raise SystemExit('an earlier release')", "connect.py")
    authority, port, folder = trustme.CA(), free_port(), student.folder
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "site.pem")
    trust = dict.fromkeys(("SSL_CERT_FILE", "CURL_CA_BUNDLE"), str(folder / "ca.pem"))
    servers = f"""
        server {{ listen 80; return 301 https://127.0.0.1:{port}$request_uri; }}
        server {{ listen 127.0.0.1:{port} ssl;
                  ssl_certificate {folder}/site.pem; ssl_certificate_key {folder}/site.pem;
                  if ($http_user_agent ~ urllib) {{ return 403; }}
                  location / {{ proxy_pass {site.url}; proxy_set_header Host $http_host;
                                proxy_set_header X-Forwarded-Proto $scheme; }} }}"""
    with nginx(servers) as plain:
        running = run_line(student, join_line(plain, name=f"'{student.name}'"), **trust)
        running.wait_for_output(READY)
        running.kill()
        assert f"https://127.0.0.1:{port}/bots/" in student.ready(arena=plain, **trust).output
    assert (folder / "bot.py").read_bytes() == (EXAMPLES / "bot.py").read_bytes()
    assert re.search("untrusted_proxy.*FARKLE_TRUSTED_PROXIES", site.api.output)


def test_an_authority_that_python_3_13_would_refuse_is_trusted(monkeypatch):
    strict = ssl.create_default_context()
    strict.verify_flags |= ssl.VERIFY_X509_STRICT
    monkeypatch.setattr(ssl, "create_default_context", lambda: strict)
    context = runpy.run_path(str(EXAMPLES / "connect.py"))["tls_context"]()
    assert not context.verify_flags & ssl.VERIFY_X509_STRICT
    assert (context.verify_mode, context.check_hostname) == (ssl.CERT_REQUIRED, True)


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("--name Ann Lee --ladder", '--name "Ann Lee"'),
        ("--name=Ann Lee --enter x --code Hot Blue Dice", '--name "Ann Lee" --code "Hot Blue Dice"'),
    ],
)
def test_a_value_with_spaces_gets_one_line_about_quotes(capsys, typed, advice):
    with pytest.raises(SystemExit, match="2"):
        runpy.run_path(str(EXAMPLES / "connect.py"))["main"](["localhost", "bot.py", *typed.split()])
    assert capsys.readouterr().err == f"Put quotes around a value that has spaces: {advice}\n"


def test_a_token_goes_to_the_arenas_new_address_only_when_asked(site, student, proxy):
    bot, kept = student.registered(), json.loads(student.token_file.read_text())
    sent = []
    proxy.spoils = sent.append
    moved = {"arena": f"{HOST}:{site.port}", "http_proxy": proxy.url}
    step = student.refusal(**moved).splitlines()[-1].split()
    assert step == ["--moved-from", site.url]
    assert "has no token from http://localhost:1 " in student.refusal("--moved-from", "localhost:1", **moved)
    assert sent
    assert kept["token"].encode() not in b"".join(sent)
    for options in (step, step, ()):
        running = student.ready(*options, until="Waiting", **moved)
        running.kill()
        assert bot["id"] in running.output


SLOW_STARTER = """
import itertools, time
calls = itertools.count()
def decide(request):
    if next(calls) == 0:
        print("The first call is practice:", request["practice"])
        time.sleep(1.5)
    return request["legal_actions"][0]
"""


def test_a_program_that_starts_in_mid_match_gives_its_bot_a_practice_call_first(site, student):
    """The test answers the practice call and a real one, as the program did before its restart."""
    student.write(SLOW_STARTER)
    owner = site.user.new_owner()
    bot = owner.ok("POST", "/v1/bots", {"name": student.name, "kind": "connected", "max_concurrency": 1})
    path, calls = student.start_match(timeout_ms=1000), f"/v1/bots/{bot['id']}/calls"
    answers = []
    for _ in range(2):
        (call,) = owner.ok("POST", calls, {"answers": answers})["calls"]
        answers = [{"call_id": call["call_id"], "reply": call["body"]["legal_actions"][0]}]
    owner.ok("POST", calls, {"answers": answers, "wait_ms": 0})
    # The arena holds the program's ping for longer than a poll may be silent.
    running = student.connect("--token", owner.token, seconds={"SILENCE_SECONDS": 1.2})
    assert outcome(site, student.name, path)[0::3] == (2, 0)
    assert "The first call is practice: True" in running.output
    running.wait_for_output(READY)
    assert "went silent" not in running.output


NOTEBOOK = f"""
import sys, threading, time
sys.path.append({str(EXAMPLES)!r})
import connect
connect.main(sys.argv[1:])
while threading.active_count() > 1:
    time.sleep(0.05)
print("No thread is left.")
time.sleep(60)
"""


def test_nothing_polls_after_an_interruption_in_a_notebook(site, student):
    arguments = (site.url, "bot.py", "--name", student.name, "--ladder", "greed")
    running = student.run(*BARE_PYTHON, "-B", "-c", NOTEBOOK, *arguments)
    running.wait_for_output(READY)
    running.popen.send_signal(signal.SIGINT)
    wait_for(
        lambda: running.output.endswith("brings your bot back.\nNo thread is left.\n"), "the threads", 30
    )
    assert re.search(r"The page of .*/bots/\w+\?ladder=greed\n", running.output)
    site.user.admin.ok("DELETE", f"/v1/bots/{student.name}")


def test_a_crash_in_a_batch_is_shown_with_its_own_request(site, student):
    student.write(
        "def decide(request):\n"
        "    return {}['oops'] if request['decision'] == 7 else request['legal_actions'][0]"
    )
    running = student.ready("--batch-size", 8)
    student.play(games_per_match=16)
    faults = site.user.admin.get(f"/v1/bots/{student.name}/faults")["items"]
    assert {(fault["request"]["decision"], fault["reply"]) for fault in faults} == {
        (7, "decide raised KeyError('oops').")
    }
    assert all("KeyError('oops')" in fault["detail"] for fault in faults)
    printed = re.search("KeyError: 'oops'\nThe request was: (.*)", running.output)[1]
    assert json.loads(printed) in [fault["request"] for fault in faults]


def test_the_starters_and_nothing_else_are_served(site):
    for name in STARTERS:
        assert site.user.call("GET", f"/starters/{name}").body == (EXAMPLES / name).read_bytes()
    assert site.user.call("GET", "/starters/flask_bot.py").status == 404


def test_farkle_connect_is_the_same_program():
    bare = subprocess.run([*BARE_PYTHON, EXAMPLES / "connect.py", "-h"], capture_output=True, text=True)
    assert run_farkle("connect", "-h").stdout.partition("\n\n")[2] == bare.stdout.partition("\n\n")[2] != ""


def test_a_named_function_imports_its_neighbours_and_takes_batches(student, undisturbed):
    student.write((EXAMPLES / "bot.py").read_text(), "C:/plan.py")
    student.write("from plan import decide as play\nif __name__ == '__main__': 1 / 0", "C:/random.py")
    student.ready("--batch-size", 2, "--concurrency", 2, bot="C:/random.py:play", PYTHONIOENCODING="ascii")
    assert student.play() == undisturbed


@pytest.mark.skipif(not shutil.which("node"), reason="node is not on PATH")
def test_a_javascript_bot_is_called_past_the_proxy_and_restarts_for_free(site, student, proxy, undisturbed):
    command = (shutil.which("node"), EXAMPLES / "bot.js", port := free_port())
    (first := student.run(*command)).wait_for_output("Listening")
    running = student.ready(arena=f"{HOST}:{site.port}", bot=f"localhost:{port}", http_proxy=proxy.url)
    first.kill()
    path = student.start_match()
    running.wait_for_output("is away: nothing is listening")
    student.run(*command)
    assert outcome(site, student.name, path) == undisturbed
    assert [target for target in proxy.targets if HOST not in target] == []


def test_a_server_that_stalls_is_late_and_one_at_a_wrong_path_is_away(new_bot):
    """The relay says so itself, since the arena's clock may have stood still meanwhile."""
    program = runpy.run_path(str(EXAMPLES / "connect.py"))
    server = new_bot(misbehave=says(b"", 404))
    bot = program["open_bot"](server.url, 1, program["Problems"]())
    assert bot.answer({"timeout_ms": 5000}) == {"away": True}
    server.misbehave = hangs
    assert bot.answer({"timeout_ms": 10}) == {"late": True}


def test_a_bot_that_checks_signatures_gets_them(student):
    secret, port = {"FARKLE_SIGNING_SECRET": "whsec_dGVzdA=="}, free_port()
    student.run(sys.executable, EXAMPLES / "flask_bot.py", port, **secret).wait_for_output("Listening")
    student.ready(bot=f"http://127.0.0.1:{port}/", until="the same FARKLE_SIGNING_SECRET").kill()
    student.ready(bot=f"http://127.0.0.1:{port}/", **secret)


@needs_nginx
def test_https_through_a_proxy_and_each_way_to_get_it_wrong(site, student, proxy, undisturbed):
    authority, port, folder = trustme.CA(), free_port(), student.folder
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert(HOST, "127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "site.pem")
    servers = f"""
        server {{ listen 80; return 301 https://{HOST}:{port}$request_uri; }}
        server {{ listen 127.0.0.1:{port} ssl; location / {{ proxy_pass {site.url}; }}
                  ssl_certificate {folder}/site.pem; ssl_certificate_key {folder}/site.pem; }}"""
    with nginx(servers) as plain:
        assert f"redirects to https://{HOST}:{port}" in student.refusal(arena=plain)
        assert "Install Certificates.command" in student.refusal(arena=f"https://127.0.0.1:{port}")
        secure = {"arena": f"https://{HOST}:{port}", "SSL_CERT_FILE": str(folder / "ca.pem")}
        assert "Set HTTPS_PROXY to http://NAME:PASSWORD" in student.refusal(
            **secure, https_proxy=proxy.address
        )
        student.ready(**secure, https_proxy=proxy.url)
        assert student.play() == undisturbed
    assert len(proxy.targets) < 15  # Connections are kept alive.


def test_an_arena_on_this_computer_is_never_sought_through_a_proxy(student, proxy):
    student.ready(until="Waiting", http_proxy=proxy.url)
    assert proxy.targets == []


def test_no_proxy_is_heeded(monkeypatch):
    monkeypatch.setenv("https_proxy", "127.0.0.1:3128")
    monkeypatch.setenv("no_proxy", ".school.test")
    proxy_for = runpy.run_path(str(EXAMPLES / "connect.py"))["proxy_for"]
    assert proxy_for(urlsplit("https://arena.school.test:8443")) is None
    assert proxy_for(urlsplit("https://arena.test")).port == 3128


def test_a_connection_that_goes_silent_is_replaced(site, student, proxy, undisturbed):
    quick = {"POLL_SECONDS": 0.2, "SILENCE_SECONDS": 1.0, "IDLE_SECONDS": 0.5}
    running = student.ready(arena=f"{HOST}:{site.port}", seconds=quick, http_proxy=proxy.url)
    handed_in = itertools.count(1)
    proxy.spoils = lambda sent: b'"reply":{' in sent and next(handed_in) == 10 and proxy.go_silent()
    assert student.play() == undisturbed
    assert "the connection went silent" in running.output


def test_no_answer_is_lost_with_its_connection(site, student, proxy, undisturbed):
    student.ready(arena=f"{HOST}:{site.port}", http_proxy=proxy.url)
    handed_in = itertools.count(1)
    proxy.spoils = lambda sent: b'"reply":{' in sent and next(handed_in) % 10 == 0
    assert student.play() == undisturbed
    assert next(handed_in) > 20


def test_retry_after_is_heeded(student):
    student.write(BUSY_ARENA, "busy.py")
    busy = student.run(*BARE_PYTHON, "-u", "busy.py", port := free_port())
    busy.wait_for_output("Listening")
    running = student.connect(arena=f"localhost:{port}")
    first, second = wait_for(lambda: re.findall(r"at (\S+)\nat (\S+)\n", busy.output), "two tries")[0]
    assert float(second) - float(first) >= 1
    assert "Slow \\x1b[2J down." in running.output


BUSY_ARENA = """
import http.server, json, sys, time
class Busy(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        print("at", time.monotonic())
        body = json.dumps({"code": "too_often", "detail": "Slow \\x1b[2J down."})
        self.wfile.write(f"HTTP/1.0 429 No\\r\\nRetry-After: 1\\r\\n\\r\\n{body}".encode())
server = http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Busy)
print("Listening")
server.serve_forever()
"""

CLUMSY_BOT = """
import itertools, sys
turns = itertools.count()
def decide(request):
    turn = -1 if request["practice"] else next(turns)
    if turn == 0: sys.exit()
    if turn == 2: return {"type": "bank", "keep": {1, 5}}
    if turn == 4: return {"type": "bank", "keep": [6, 6]}
    if turn == 6: return 1 / 0
    if turn == 8: return None
    if turn == 10: return {"type": "bank", "keep": [10 ** 30]}
    while turn == 12: pass
    return request["legal_actions"][0]
"""


def test_each_slip_of_a_function_is_explained_and_the_bot_plays_on(site, student):
    student.write(CLUMSY_BOT)
    running = student.ready(seconds={"OVERTIME_SECONDS": 0.3, "FAULTS_SECONDS": 0.1})
    games, _, _, faults = student.play(games_per_match=4, timeout_ms=500)
    assert (games, faults >= 7) == (4, True)
    for words in (
        "decide called sys.exit.",
        "What decide returned is not JSON",
        "line 9, in decide\n    if turn == 6: return 1 / 0",
        "decide returned nothing.",
        "Does it loop or wait for ever?",
        "in decide\n    while turn == 12: pass",
        "Fault (illegal_action)",
        "Fault (timeout)",
    ):
        running.wait_for_output(words)
    assert running.output.count("\nFault (bad_reply)") == 1


@pytest.mark.parametrize(
    ("source", "bot", "words"),
    [
        ("def decide(request)\n", "bot.py", 'bot.py", line 1'),
        ("def choose(request): ...", "bot.py", "It has no function decide"),
        ("raise SystemExit", "bot.py", "called sys.exit while it was being loaded"),
        ("", "mine.py", "There is no file or folder mine.py"),
    ],
)
def test_a_bot_that_cannot_be_loaded_is_explained_and_not_registered(site, student, source, bot, words):
    student.write(source)
    assert words in student.refusal(bot=bot)
    assert site.user.call("GET", f"/v1/bots/{student.name}").status == 404


def test_an_edit_that_does_not_start_leaves_the_version_that_works(site, student):
    version = student.registered()["version"]
    student.write("import absent")
    assert "did not start. It exited with status 1. ModuleNotFoundError" in student.refusal()
    assert site.user.get(f"/v1/bots/{student.name}")["version"] == version


def test_an_address_that_is_no_arena(student):
    assert "nothing is listening there" in student.refusal(arena=f"localhost:{free_port()}")
    assert "must be an http or https address" in student.refusal(arena="ftp://localhost")
    student.run(
        *BARE_PYTHON, "-u", "-m", "http.server", "-b", "127.0.0.1", port := free_port()
    ).wait_for_output("Serving")
    assert "not as a Farkle arena does" in student.refusal(arena=f"localhost:{port}")


def test_a_wrong_code_an_unknown_tournament_and_one_that_is_over(site, student):
    path = lesson(site, entry_code="dice")
    assert "has no tournament nonsense" in student.refusal("--enter", "nonsense")
    assert "It needs an entry code" in student.refusal("--enter", path)
    assert "That entry code is wrong" in student.refusal("--enter", path, "--code", "cards")
    site.user.admin.ok("POST", f"{path}/cancel")
    assert "It has already ended" in student.refusal("--enter", path, "--code", "dice")


def test_a_tournament_that_has_started(site, student):
    site.user.admin.register("asleep", f"http://127.0.0.1:{free_port()}/")
    path = site.user.admin.create(["asleep", "cautious"], entry="open")
    site.user.admin.ok("POST", f"{path}/start")
    assert "It has already started" in student.refusal("--enter", path)
    site.user.admin.ok("POST", f"{path}/cancel")


def test_a_revoked_token_a_lost_one_and_a_new_one(site, student):
    bot, kept = student.registered(), student.token_file.read_text()
    assert "Only its owner's token" in student.refusal("--token", site.user.admin.token)
    assert student.token_file.read_text() == kept
    token = site.user.admin.ok("POST", f"/v1/owners/{bot['owner_id']}/token")["token"]
    assert "does not know the token in .farkle-" in student.refusal()
    student.token_file.unlink()
    assert re.search(rf"is taken.*/v1/owners/{bot['owner_id']}/token", student.refusal(), re.S)
    assert "is taken" in student.refusal("--token", site.user.new_owner().token)
    assert student.registered("--token", f" {token}\n")["id"] == student.registered()["id"] == bot["id"]


def test_a_registration_whose_reply_is_lost_still_gives_the_bot(site, student, proxy):
    proxy.spoils = lambda sent: b"signing_secret" in sent
    student.ready(arena=f"{HOST}:{site.port}", until="Waiting", http_proxy=proxy.url)


def test_a_version_follows_the_code_and_not_how_it_was_saved(student):
    source = "from plan import decide\nplay = decide\n"
    student.write("def decide(request): return 1", "plan.py")
    student.write(source)
    first = student.registered()["version"]
    (student.folder / "bot.py").write_bytes(source.replace("\n", "\r\n").rstrip().encode("utf-8-sig"))
    assert student.registered()["version"] == first
    student.write("def decide(request): return 2", "plan.py")
    assert student.registered()["version"] != first


def test_a_new_version_stops_the_old_one_and_an_address_keeps_the_one_it_was_given(site, student, new_bot):
    old = student.ready("--version", 1, seconds={"POLL_SECONDS": 0.2})
    student.ready("--version", " 2.0 ", bot=(url := new_bot().url)).kill()
    assert old.popen.wait(30) == 1
    assert "Your bot has another version now" in old.output
    assert "version 2.0:" in student.ready(bot=url, until="Waiting").output


def test_an_unknown_ladder_and_a_full_one(site, student, new_bot):
    assert re.search("no ladder gred.*one of these: greed, basic.", student.refusal("--ladder", "gred"))
    assert site.user.call("GET", f"/v1/bots/{student.name}").status == 404
    # The bot must answer, since a newcomer may take the place of one that is away and has no rating.
    site.user.admin.register("first", new_bot(delay=0.5).url)
    site.user.admin.ok("PUT", "/v1/ladders/basic/entries/first")
    refusal = student.refusal("--ladder", f"{site.url}/ladders/Basic?page=2")
    assert re.search("could not enter the basic ladder.*is full", refusal)
    site.user.admin.ok("DELETE", "/v1/bots/first")


def test_closed_registration_takes_the_organisers_token(redis_server, student, request):
    arena = Arena(redis_server.url, registration="admin", ladders="")
    closed = student.site = Site(arena.app)
    closed.user = arena.user
    request.addfinalizer(closed.stop)
    assert "This arena has no ladder." in student.refusal("--ladder")
    assert "Registration is closed" in student.refusal()
    owner = closed.user.admin.ok("POST", "/v1/owners")
    assert student.registered("--token", owner["token"])["owner_id"] == owner["id"]
