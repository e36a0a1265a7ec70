"""A student's command on an organiser's ladder, from the first run until after the close."""

import re

import pytest

from farkle_arena.system.starters import join_line
from tests.support.ladders import shorten
from tests.support.students import Student, run_line

EDITED = 'def decide(request): return request["legal_actions"][0]'


@pytest.fixture
def course(arena, site, tmp_path, monkeypatch):
    shorten(monkeypatch, patience=30)
    course = Course(arena, site, tmp_path)
    yield course
    for student in course.students:
        for process in student.started:
            process.kill()


class Course:
    def __init__(self, arena, site, folder):
        self.arena, self.site, self.folder, self.students = arena, site, folder, []
        self.teacher = arena.user.new_owner()
        asked = {
            "name": "AI 101",
            "rules": "greed",
            "roster": ["Ann Lee"],
            "closes_at": "2031-01-05T23:30:00Z",
        }
        self.id = self.teacher.ok("POST", "/v1/ladders", asked)["id"]
        self.path = f"/v1/ladders/{self.id}"
        self.code = self.row["code"]

    @property
    def row(self):
        return self.teacher.get(f"{self.path}/roster")["items"][0]

    def new_folder(self):
        (folder := self.folder / str(len(self.students))).mkdir()
        self.students.append(student := Student(self.site, folder))
        student.name = "Ann"
        return student

    def connect(self, student, *options):
        quick = {"RATING_SECONDS": 0.1, "RESTING_SECONDS": 0.1}
        return student.connect("--ladder", self.id, "--code", self.code, *options, seconds=quick, TZ="UTC")

    def play_until(self, running, words):
        self.arena.run_until(lambda: words in running.output or running.popen.poll() is not None)
        assert words in running.output


def test_a_student_is_told_which_version_counts_before_and_after_the_close(course):
    student = course.new_folder()
    running = course.connect(student, "--version", "one")
    running.wait_for_output("Version one counts, but is not ranked yet")
    course.play_until(running, "Version one is ranked, and counts.")
    running.kill()

    running = course.connect(student, "--version", "two")
    running.wait_for_output("Version one counts until version two is ranked")
    course.teacher.ok("PATCH", course.path, {"closes_at": "2031-01-06T12:00:00Z"})
    running.wait_for_output("The ladder closes on Monday 6 January 2031 at 12:00 (UTC).")
    course.teacher.ok("POST", f"{course.path}/close")
    result = f"Version one counts, with a rating of {course.row['rating']:.0f} "
    running.wait_for_output(result)
    running.kill()

    running = course.connect(student, "--version", "three")
    running.wait_for_output("Waiting for calls")
    assert re.search(f"The ladder closed on .*\n{result}.*\nLater changes do not", running.output)
    late = course.new_folder()
    assert "No new bot can enter AI 101. It closed on " in late.refusal("--ladder", course.id)
    invited = ("--name", "Bob", "--token", course.arena.user.new_owner().token)
    assert "could not enter AI 101. It closed on " in late.refusal("--ladder", course.id, *invited)

    course.teacher.ok("PATCH", course.path, {"closes_at": None})
    running.wait_for_output("The ladder is open, and has no closing time yet.")


def test_a_student_whose_folder_is_lost_enters_again_with_the_same_code(course):
    line = join_line(course.site.url, course.id, name="Ann") + f" --code {course.code.upper()}"
    first = run_line(course.new_folder(), line, TZ="CET-1")
    first.wait_for_output("The ladder closes on Monday 6 January 2031 at 00:30 (CET).")

    second = run_line(course.new_folder(), line)
    second.wait_for_output("Waiting for calls")
    first.wait_for_output("Another bot may have entered with your code.")
    assert course.row["name"] == "Ann 2"

    # Other code might be a starter in the wrong folder, so it takes the place only when asked.
    (student := course.new_folder()).write(EDITED)
    assert '--name "Ann 3"' in student.refusal("--ladder", course.id, "--code", course.code)
    assert course.row["name"] == "Ann 2"
    course.connect(student, "--name", "Ann 3").wait_for_output("Waiting for calls")
    assert course.row["name"] == "Ann 3"

    run_line(course.students[1], line).wait_for_output("this bot replaces any that you entered")
    assert course.row["name"] == "Ann 2"


def test_a_tournaments_personal_code_enters_from_a_new_folder_too(course):
    path = course.teacher.create([], entry="open", roster=["Ann Lee"])
    code = course.teacher.get(f"{path}/roster")["items"][0]["code"]
    for name in ("Ann", "Ann 2"):
        course.new_folder().ready("--enter", path, "--code", code, until="Entered in").kill()
        assert [entrant["name"] for entrant in course.teacher.get(path)["entrants"]] == [name]


def test_a_missing_code_a_wrong_one_and_one_for_another_ladder(course):
    student, page = course.new_folder(), f"{course.site.url}/ladders/{course.id}"
    assert "It needs an entry code." in student.refusal("--ladder", page)
    assert "That entry code is wrong." in student.refusal("--ladder", page, "--code", "CODE")
    assert "The farkle ladder takes no code." in student.refusal("--ladder", "farkle", "--code", course.code)
    assert course.row["status"] == "absent"


def test_the_ladders_address_leads_a_browser_to_its_page(course):
    for typed in (course.id, course.id.removeprefix("ladder_")[:6].upper()):
        reply = course.arena.user.call("GET", f"/join/{typed}", Accept="text/html")
        assert reply.headers["Location"] == f"/ladders/{course.id}"
