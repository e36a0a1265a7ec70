"""Finding entrants in what a course site exports."""

import pytest

from farkle_arena.lab.submissions import entrants_at, with_distinct_names
from tests.support.programs import written


def found(folder, *files):
    for name in files:
        written(folder / name, "")
    entrants, strays = entrants_at(folder, [folder / "results"])
    return {entrant.name: entrant for entrant in with_distinct_names(entrants)}, [
        path.name for path in strays
    ]


def test_an_export_gives_each_submission_and_nothing_else(tmp_path):
    bots = ["Jose\u0301 M. Ruiz/hw 3/bot.py", "ann.js", "bo/bot.py", "bo/old/bot.py"]
    clutter = [
        "__MACOSX/bo/._bot.py",
        "bo/__MACOSX/bot.py",
        ".DS_Store",
        "Thumbs.db",
        "results/standings.csv",
    ]
    written(tmp_path / "index.html", "").chmod(0o755)
    entrants, strays = found(tmp_path, *bots, *clutter, "bo.zip")
    entries = {name: str(entrant.bot.entry.relative_to(tmp_path)) for name, entrant in entrants.items()}
    assert entries == {"ann": "ann.js", "bo": "bo/bot.py", "José M. Ruiz": bots[0]}
    assert strays == ["bo.zip", "index.html"]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (["ann/.DS_Store"], "The submission is empty."),
        (["ann.tar.gz"], "ann.tar.gz is an archive that was not unpacked."),
        (["ann/work/HW.ZIP"], "HW.ZIP is an archive that was not unpacked."),
        (["ann/main.py"], "It holds no run, bot.py, bot.js or Bot.java, only main.py."),
        (["ann/a/bot.py", "ann/b/bot.py"], "It holds more than one bot, in a, b."),
        (["ann.php"], "ann.php cannot be run. A bot is a .py, .js, .java or executable file."),
        (["ann.ipynb"], "ann.ipynb cannot be run. A bot is a .py, .js, .java or executable file."),
    ],
)
def test_a_submission_without_a_bot_says_why(tmp_path, files, reason):
    (entrant,) = found(tmp_path, *files)[0].values()
    assert (entrant.name, entrant.bot, entrant.reason) == ("ann", None, reason)


def test_entrants_with_one_name_are_told_apart(tmp_path):
    entrants, _ = found(tmp_path, "ann.py", "Ann.js", "ann/bot.py")
    assert list(entrants) == ["ann", "Ann.js", "ann.py"]
    assert [one.name for one in with_distinct_names([entrants["ann"]] * 2)] == ["ann", "ann (2)"]


def test_a_file_with_an_added_suffix_gets_a_row_and_a_loop_of_links_stops_nobody(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    entrants, strays = found(tmp_path, "ann.py", "di.py.txt")
    assert ({name: one.bot is not None for name, one in entrants.items()}, strays) == (
        {"ann": True, "di.py": False},
        ["loop"],
    )
