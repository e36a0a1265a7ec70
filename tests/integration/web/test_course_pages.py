"""What the pages of an organiser's ladder and of a roster say, and to whom."""

import pytest

from tests.support.ladders import shorten
from tests.support.pages import MARKUP, links, part, read, text, words
from tests.support.solver_copy import copy_of_the_solver

LABELS = ["Müller, Zoë", "Ng Wei 1042", f"Third {MARKUP}"]


@pytest.fixture
def teacher(arena):
    return arena.user.new_owner()


def create(teacher, **terms):
    return "/v1/ladders/" + teacher.ok("POST", "/v1/ladders", {"name": MARKUP, **terms})["id"]


def codes(teacher, path):
    return [item["code"] for item in teacher.get(f"{path}/roster")["items"]]


def enter(arena, path, server, name, code=None):
    """Gives the student and their bot's id."""
    student = arena.user.new_owner()
    bot_id = student.register(name, server.url, version="one")["id"]
    student.ok("PUT", f"{path}/entries/{bot_id}", {"entry_code": code})
    return student, bot_id


def toolbar(user, path):
    return read(user, path.replace("/v1", "/yours"))


@pytest.mark.parametrize("kind", ["ladder", "tournament"])
def test_only_the_organiser_sees_labels_and_codes_and_never_on_the_shared_page(arena, teacher, new_bot, kind):
    if kind == "ladder":
        path = create(teacher, roster=LABELS)
        secret = codes(teacher, path)
        student, bot_id = enter(arena, path, new_bot(), "nickname", secret[0])
    else:
        path = teacher.create([], entry="open", roster=LABELS)
        secret, student = codes(teacher, path), arena.user.new_owner()
        bot_id = student.register("nickname", new_bot().url)["id"]
        student.ok("POST", f"{path}/entries", {"bot": bot_id, "entry_code": secret[0]})
    shared = [path, path.replace("/v1", "/yours"), "/", "/yours", f"/bots/{bot_id}", f"/yours/bots/{bot_id}"]
    private = [f"{path}/{name}" for name in ("roster", "codes", "edit")]
    private.append(f"/tournaments/new?like={path.split('/')[-1]}")

    def leaks(user, paths):
        markup = "".join(read(user, one) for one in paths)
        assert "<script>x" not in markup
        return [word for word in ("Müller", "Ng Wei", "Third", *secret) if word in markup]

    assert leaks(arena.user, shared + private) == leaks(student, shared + private) == []
    assert leaks(teacher, shared) == []
    assert len(leaks(teacher, private)) == len(leaks(arena.user.admin, private)) == 6
    assert "1 of 3 entered" in words(toolbar(teacher, path))
    assert "your personal code for CODE" in words(read(arena.user, path))

    roster = read(teacher, f"{path}/roster")
    assert f"Müller, Zoë {secret[0]} nickname" in text(roster)
    assert "2 people who have not entered Ng Wei 1042 Third" in text(part(roster, "details", "absent"))
    slips = text(read(teacher, f"{path}/codes"))
    assert all(f"--name NAME --code {code} " in slips for code in secret)


def test_a_student_sees_that_house_rules_are_solved_and_then_that_the_house_bots_are_rated(
    arena, teacher, new_bot, monkeypatch
):
    shorten(monkeypatch, house_rated_after=1)  # Their match solves rules.
    path = create(teacher, rules={"target": 1000})
    assert 'id="preparing"' not in read(arena.user, path)
    _, bot_id = enter(arena, path, new_bot(), "first")
    pages = (path, f"/bots/{bot_id}")
    arena.schedule()
    assert all("solving these house rules" in words(read(arena.user, one)) for one in pages)
    arena.run_until(lambda: teacher.get(f"{path}/entries/{bot_id}")["games"])
    assert "house bots are being rated" in words(read(arena.user, pages[1]))


def test_the_pages_say_which_version_counts_before_and_after_the_close(arena, teacher, new_bot, monkeypatch):
    shorten(monkeypatch)
    path = create(teacher, closes_at="2999-01-01T12:00:00Z")
    student, bot_id = enter(arena, path, new_bot(), "mine")
    arena.run_until(lambda: teacher.get(f"{path}/entries/{bot_id}")["rank"])
    student.ok("PATCH", f"/v1/bots/{bot_id}", {"version": "two"})
    page, own = read(arena.user, path), text(read(arena.user, f"/bots/{bot_id}"))
    assert "closes on 1 Jan 2999, 12:00 UTC" in text(page)
    assert "mine one two has no rank yet" in text(part(page, "tr", f"row-{bot_id}"))
    assert "Version one is the one that counts" in own
    assert "Version two will count after" in own
    assert "nothing to compare" not in own

    teacher.ok("POST", f"{path}/close")
    page, own = read(arena.user, path), text(read(arena.user, f"/bots/{bot_id}"))
    assert "These standings are final" in text(page)
    assert "--name NAME" not in page
    assert "Version two had no rank when the ladder closed" in own
    assert "Leave" not in text(toolbar(student, path)) + text(read(student, f"/yours/bots/{bot_id}"))

    student.ok("DELETE", f"/v1/bots/{bot_id}")
    page = read(arena.user, path)
    assert "mine one two got no rank" in text(part(page, "tr", f"row-{bot_id}"))
    (link,) = links(page, f"/bots/{bot_id}")
    assert "This bot has been deleted. Its result stays in the standings." in words(
        read(arena.user, link, 404)
    )
    assert "A final needs at least two ranked bots" in words(toolbar(teacher, path))


def test_the_rules_leave_the_form_once_a_bot_has_entered(arena, teacher, new_bot):
    path = create(teacher, rules={"base": "zilch", "target": 2000})
    assert 'name="rules.target" value="2,000"' in read(teacher, f"{path}/edit")
    enter(arena, path, new_bot(), "first")
    assert "rules.target" not in read(teacher, f"{path}/edit")


def test_a_standing_or_deleted_ladder_has_no_organisers_pages(arena, teacher):
    path = create(teacher)
    assert links(read(teacher, "/yours"), "/ladders/ladder_") == [path.removeprefix("/v1")]
    teacher.ok("DELETE", path)
    for ladder in (path, "/ladders/farkle"):
        for name in ("edit", "roster", "codes"):
            assert "No organiser has such a ladder" in words(read(arena.user.admin, f"{ladder}/{name}", 404))


def test_a_copy_of_the_solver_has_a_star_on_the_ladder_its_own_page_and_the_roster(
    arena, teacher, new_bot, monkeypatch
):
    shorten(monkeypatch)
    path = create(teacher, roster=LABELS)
    server = new_bot(copy_of_the_solver())
    _, bot_id = enter(arena, path, server, "copy", codes(teacher, path)[0])
    arena.run_until(lambda: teacher.get(f"{path}/entries/{bot_id}")["plays_like_solver"])
    teacher.ok("POST", f"{path}/close")
    page = read(arena.user, path)
    assert "★" in part(page, "tr", f"row-{bot_id}")
    assert "★" not in part(page, "tr", "row-solver")
    assert "★" in read(arena.user, f"/bots/{bot_id}")
    assert "★ copy" in text(read(teacher, f"{path}/roster"))


def test_an_open_ladder_says_when_nothing_can_play_its_matches(arena, teacher):
    path = create(teacher)
    assert "No worker or scheduler is running" in text(read(arena.user, path))
    teacher.ok("POST", f"{path}/close")
    assert "No worker" not in text(read(arena.user, path))


def test_the_organiser_is_told_that_the_result_could_not_be_posted(arena, teacher, new_bot):
    receiver = new_bot(misbehave=lambda handler, body: handler.reply(b"", 500))
    path = create(teacher, notify_url=f"{receiver.url}hook-secret")
    assert "hook-secret" in read(teacher, f"{path}/edit")
    teacher.ok("POST", f"{path}/close")
    arena.run_until(lambda: teacher.get(f"{path}/notification")["attempts"])
    shown = text(toolbar(teacher, path))
    assert "The result could not be posted to your webhook." in shown
    assert "The arena will try again." in shown
    assert "hook-secret" not in shown + read(arena.user, f"{path}/edit")


def test_another_tournament_like_it_starts_with_the_same_names(teacher):
    model = teacher.create([], entry="open", roster=LABELS[:2]).split("/")[-1]
    page = read(teacher, f"/tournaments/new?like={model}")
    assert "Müller, Zoë\nNg Wei 1042</textarea>" in page
    assert "keeps its code" not in page
