"""A program's version changes with its own source files, and with no others."""

import pytest

from farkle_arena.bots.programs.files import program_at
from tests.support.programs import written

FILES = {
    "bot.py": "import helper\n# As old.py does.\ndef decide(request):\n    from brain import tuning\n",
    "helper.py": "import deeper",
    "deeper.py": "",
    "brain/tuning.py": "LIMIT = 300",
    "old.py": "",
    "other/bot.py": "",
    "limit.txt": "",
    "connect.py": "",
    "brain/.cache/x.py": "",
    "brain/node_modules/x.js": "",
    "env/pyvenv.cfg": "",
    "env/x.py": "",
}
OWN = {"bot.py", "helper.py", "deeper.py", "brain/tuning.py"}


@pytest.mark.parametrize(("named", "own"), [("bot.py", OWN), (".", OWN | {"old.py", "other/bot.py"})])
def test_which_edits_make_a_new_version(tmp_path, named, own):
    for name, text in FILES.items():
        written(tmp_path / name, text)
    program, changed = program_at(tmp_path / named), set()
    for name, text in FILES.items():
        before = program.version()
        written(tmp_path / name, f"{text}\nEDITED = 1")
        if program.version() != before:
            changed.add(name)
    assert changed == own


def test_an_editors_marks_and_a_files_name_make_no_new_version(tmp_path):
    (tmp_path / "a.py").write_bytes(b"x = 1\ny = 2\n")
    (tmp_path / "b.py").write_bytes(b"\xef\xbb\xbfx = 1\r\ny = 2")
    assert program_at(tmp_path / "a.py").version() == program_at(tmp_path / "b.py").version()
