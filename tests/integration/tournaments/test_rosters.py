"""Rosters, which work alike on a tournament and on a ladder."""

import csv
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.ladders import Course


class Contest:
    """An open tournament or an organiser's ladder, with a roster."""

    def __init__(self, arena, kind, roster):
        self._arena, self._kind, self.organiser = arena, kind, arena.user.new_owner()
        options = {"roster": roster, "entry_code": "shared"}
        if kind == "ladder":
            self.path = Course(arena, self.organiser, **options).path
        else:
            self.path = self.organiser.create([], entry="open", games_per_match=2, **options)

    @property
    def items(self):
        return self.organiser.get(f"{self.path}/roster")["items"]

    @property
    def codes(self):
        return [item["code"] for item in self.items]

    @property
    def entered(self):
        read = self.organiser.get(self.path)
        return sorted(bot["name"] for bot in read.get("standings") or read["entrants"] if not bot["house"])

    def set_roster(self, roster):
        return self.organiser.call("PATCH", self.path, {"roster": roster})

    def student(self, name, url=None):
        student = self._arena.user.new_owner()
        student.register(name, url, kind="http" if url else "connected")
        return student

    def enter(self, student, name, code):
        if self._kind == "ladder":
            return student.call("PUT", f"{self.path}/entries/{name}", {"entry_code": code})
        return student.call("POST", f"{self.path}/entries", {"bot": name, "entry_code": code})


@pytest.fixture(params=["ladder", "tournament"])
def contest(arena, request):
    return Contest(arena, request.param, ["Ann", "Bob"])


def test_labels_are_read_as_they_are_pasted(contest):
    contest.set_roster(
        ["\ufeffDoe, Jane\r", "", "Lee\tSam\t\t17", " \t", "Zoe\u0308\u00a0Roy ", 20271, "=1+1"]
    )
    labels = ["Doe, Jane", "Lee Sam 17", "Zoë Roy", "20271", "=1+1"]
    assert [(item["label"], item["status"]) for item in contest.items] == [(one, "absent") for one in labels]
    saved = contest.organiser.call("GET", f"{contest.path}/roster?format=csv").body.decode("utf-8-sig")
    rows = list(csv.DictReader(saved.splitlines()))
    assert [row["label"] for row in rows] == [*labels[:-1], "'=1+1"]
    assert [row["code"] for row in rows] == contest.codes
    assert {"rank", "rating", "rating_low", "rating_high", "plays_like_solver"} < rows[0].keys()


@pytest.mark.parametrize(
    ("roster", "field", "words"),
    [
        (["Zoë", "Ann", " ZOE\u0308"], "roster.2", "'ZOË' is listed twice"),
        ("Ann, Bob", "roster", "must be a list"),
        (["Ann", None], "roster.1", "must be text"),
        (["x" * 201], "roster.0", "200 characters"),
        (list(range(1001)), "roster", "may have 1000 labels"),
    ],
)
def test_a_bad_roster_is_refused_with_its_cause_and_changes_nothing(contest, roster, field, words):
    before, reply = contest.items, contest.set_roster(roster)
    assert (reply.status, list(reply.json["errors"])) == (422, [field])
    assert words in reply.json["detail"]
    assert contest.items == before


def test_a_thousand_labels_get_different_codes_of_consonants(contest):
    assert contest.set_roster([*range(1000), ""]).status == 200
    codes = contest.codes
    assert len(set(codes)) == 1000
    assert all(re.fullmatch(r"[^aeiouly\d\W]{3}(-[^aeiouly\d\W]{3}){2}", code) for code in codes)


def test_only_a_personal_code_enters_however_it_is_typed(contest):
    student, (code, other) = contest.student("mine"), contest.codes
    for wrong in (None, "shared", "-", code[:-1], "Ann"):
        assert contest.enter(student, "mine", wrong).refusal == (403, "wrong_entry_code")
    assert contest.enter(student, "mine", " " + code.upper().replace("-", " \u2013", 1)).status < 300
    assert contest.enter(student, "mine", other).refusal == (409, "already_entered")
    assert [(item["status"], item["name"]) for item in contest.items] == [
        ("entered", "mine"),
        ("absent", None),
    ]
    student.ok("DELETE", f"{contest.path}/entries/mine")
    assert contest.enter(student, "mine", other).status < 300
    assert [(item["status"], item["name"]) for item in contest.items] == [
        ("absent", None),
        ("entered", "mine"),
    ]


def test_a_code_holds_one_bot_even_when_several_enter_at_once(contest):
    students, code = {name: contest.student(name) for name in "abcdef"}, contest.codes[0]
    with ThreadPoolExecutor() as threads:
        replies = list(threads.map(lambda name: contest.enter(students[name], name, code), "abcde"))
    assert {reply.status for reply in replies} <= {200, 201, 404}  # A bot may be replaced before its reply.
    assert contest.entered == [contest.items[0]["name"]]
    contest.enter(students["f"], "f", code)
    assert contest.entered == [contest.items[0]["name"]] == ["f"]


def test_changing_the_roster_keeps_the_other_codes_and_every_bot(contest):
    student, (ann, bob) = contest.student("mine"), contest.codes
    contest.enter(student, "mine", ann)
    contest.set_roster(["Cy", "BOB", "Anne"])
    assert [item["label"] for item in contest.items] == ["Cy", "BOB", "Anne"]
    assert (contest.codes[1], contest.entered) == (bob, ["mine"])
    assert contest.enter(contest.student("other"), "other", ann).status == 403
    contest.enter(student, "mine", contest.codes[2])
    assert contest.items[2]["name"] == "mine"
    assert contest.set_roster(None).json["has_roster"] is False
    assert contest.enter(contest.student("third"), "third", "shared").status < 300


def test_a_tournaments_grade_book_has_the_figures_of_its_standings(arena, new_bot):
    contest = Contest(arena, "tournament", ["Ann", "Bob", "Cy", "Di"])
    shared_computer = contest.student("a", new_bot().url)
    for name, code in zip("abc", contest.codes, strict=False):
        if name != "a":
            shared_computer.register(name, new_bot().url)
        assert contest.enter(shared_computer, name, code).status == 201
    contest.organiser.ok("POST", f"{contest.path}/start")
    contest.organiser.ok("DELETE", f"{contest.path}/entries/c")
    arena.finish()
    ann, _, disqualified, absent = contest.items
    row = arena.user.standings(contest.path)["a"]
    assert ann == {field: row.get(field) for field in ann} | {
        "label": "Ann",
        "code": ann["code"],
        "status": "entered",
    }
    assert (ann["games"], disqualified["status"], disqualified["rank"], absent["status"]) == (
        2,
        "entered",
        None,
        "absent",
    )


def test_a_tournament_whose_entry_is_closed_takes_no_roster(arena):
    wanted = {"name": "a", "bots": ["bold", "random"], "roster": ["Ann"]}
    assert list(arena.user.admin.call("POST", "/v1/tournaments", wanted).json["errors"]) == ["roster"]


def test_closing_entry_clears_the_roster(arena):
    owner = arena.user.new_owner()
    path = owner.create(["bold", "cautious"], entry="open", roster=["Ann"])
    changed = owner.ok("PATCH", path, {"entry": "closed"})
    assert (changed["has_roster"], changed["needs_entry_code"]) == (False, False)
