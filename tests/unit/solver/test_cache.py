"""The file that processes share, and how a process comes by the offers of `five-dice`."""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from farkle_arena.engine import PRESETS, new_game
from farkle_arena.solver import coach
from farkle_arena.solver.exact import offers as exact
from farkle_arena.solver.exact.cache import CachedFile
from farkle_arena.solver.slices import finish

DATA = bytes(range(256)) * 5000
FILE = CachedFile("numbers", "1")
FIVE_DICE = PRESETS["five-dice"].rules


@pytest.fixture
def built():
    """The suite's own file of offers."""
    [path] = Path(os.environ["XDG_CACHE_HOME"]).glob("*/five-dice-*.bin")
    return path


@pytest.fixture
def folder(built, tmp_path, monkeypatch):
    """An empty cache, with an empty temporary folder beside it."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    (tmp_path / "temporary").mkdir()
    return tmp_path / "home" / "farkle-arena"


def derive():
    return memoryview(DATA)


def never():
    raise AssertionError("It was derived again.")


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_it_is_built_once(folder):
    assert finish(FILE.opening()) is None
    assert FILE.build(derive) == FILE.build(never) == finish(FILE.opening()) == DATA


def test_of_simultaneous_builds_one_derives(folder):
    derived = []

    def slowly():
        derived.append(time.sleep(0.05))
        return derive()

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(FILE.build, [slowly] * 4)) == [DATA] * 4
    assert len(derived) == 1


def test_a_build_that_is_killed_as_it_writes_leaves_nothing_that_counts(folder):
    dying = (
        "import os, zlib; from farkle_arena.solver.exact.cache import CachedFile;"
        "zlib.crc32 = lambda _: os.kill(os.getpid(), 9);"
        "CachedFile('numbers', '1').build(lambda: memoryview(bytes(99999)))"
    )
    assert subprocess.run([sys.executable, "-c", dying]).returncode == -9
    assert names(folder) == ["numbers.lock", "numbers.part"]
    assert FILE.build(derive) == DATA
    assert names(folder) == ["numbers-1.bin", "numbers.lock"]


@pytest.mark.parametrize(
    "damaged",
    [lambda _: b"", lambda _: bytes(4), lambda whole: whole[:-9], lambda whole: b"\1" + whole[1:]],
    ids=["emptied", "a checksum alone", "cut short", "one bit"],
)
def test_a_damaged_file_is_built_again(folder, damaged):
    FILE.build(derive)
    (path := folder / "numbers-1.bin").write_bytes(damaged(path.read_bytes()))
    assert finish(FILE.opening()) is None
    assert FILE.build(derive) == DATA


def test_a_new_key_replaces_the_old_file_but_not_under_its_readers(folder):
    old = FILE.build(derive)
    assert CachedFile("numbers", "2").build(lambda: memoryview(b"new")) == b"new"
    assert names(folder) == ["numbers-2.bin", "numbers.lock"]
    assert old == DATA


def test_a_home_that_cannot_be_written_gives_way_to_the_temporary_folder(folder):
    folder.parent.touch()  # Permissions would not stop root.
    assert FILE.build(derive) == FILE.build(never) == DATA


def test_another_users_folder_is_not_read(folder, monkeypatch):
    FILE.build(derive)
    monkeypatch.setattr(os, "geteuid", lambda: folder.stat().st_uid + 1)
    assert finish(FILE.opening()) is None


@pytest.fixture
def fresh_process(folder, built, monkeypatch):
    """One that has no offers yet. Its helper takes the suite's, once the file that is returned exists."""
    go = folder.parent.with_name("go")
    script = 'until [ -e "$0" ]; do sleep 0.01; done; mkdir -p "$2"; ln -s "$1" "$2"'
    monkeypatch.setattr(exact, "_HELPER", ("sh", "-c", script, go, built, folder))
    monkeypatch.setattr(coach, "_source", exact.Source())
    coach._exact_coach.cache_clear()
    yield go
    go.touch()
    coach._exact_coach.cache_clear()


def test_a_request_has_the_estimate_until_the_helper_is_done(fresh_process):
    assert [coach.available_coach(FIVE_DICE).exact for _ in range(2)] == [False, False]
    fresh_process.touch()
    coach._source._helper.wait()
    assert coach.available_coach(FIVE_DICE).exact


def test_a_worker_waits_for_the_helper_in_slices(fresh_process):
    waiting = coach.awaiting_coach(FIVE_DICE)
    preparing = waiting.preparing()
    assert [next(preparing, "ended") for _ in range(300)] == [None] * 300
    fresh_process.touch()
    finish(preparing)
    assert waiting.advise(new_game(FIVE_DICE, "AB")).exact


def test_where_nothing_can_be_written_a_worker_keeps_the_offers_in_memory(fresh_process, built, monkeypatch):
    def deriving():
        yield 0.5
        return memoryview(built.read_bytes())[:-4]

    monkeypatch.setattr(exact, "_HELPER", ("false",))
    monkeypatch.setattr(exact, "_deriving", deriving)
    assert coach.awaiting_coach(FIVE_DICE).advise(new_game(FIVE_DICE, "AB")).exact


def test_other_rules_and_larger_tables_build_nothing(fresh_process, folder):
    for rules, seats in (PRESETS["zilch"].rules, 2), (FIVE_DICE, 3):
        best = coach.built_coach(rules, seats=seats), coach.available_coach(rules, seats)
        assert best == (coach.coach_for(rules),) * 2
    assert (coach._source._helper, folder.exists()) == (None, False)


def test_the_real_helper_runs():
    assert subprocess.run(exact._HELPER).returncode == 0
