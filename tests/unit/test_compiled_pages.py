"""The templates are compiled once, and again whenever that could give something else."""

import shutil
import tempfile
from pathlib import Path

import pytest
from jinja2 import DictLoader, Environment

from farkle_arena.web import compiling

WEB = Path(compiling.__file__).parent


def started(source):
    """What a template gives in a new process, which has this source for it."""
    environment = Environment(loader=DictLoader({"page": source}))
    return compiling.CompiledLoader(compiling.__package__).load(environment, "page").render(text="a")


def test_a_second_start_compiles_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert [started("{{ text }}"), started("{% unread")] == ["a", "a"]


def test_with_nowhere_to_write_each_start_compiles(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "file"))
    assert [started("{{ text }}"), started("{{ text }}!")] == ["a", "a!"]


@pytest.mark.parametrize("name", ["rendering.py", "words.py", "templates/yours/controls.html"])
def test_a_change_to_an_option_a_filter_or_a_template_is_noticed(tmp_path, name):
    web = shutil.copytree(WEB, tmp_path / "web")
    before = compiling._fingerprint(web)
    (web / name).write_text((web / name).read_text() + " ")
    assert compiling._fingerprint(web) != before


def test_every_template_is_in_the_fingerprint():
    assert {path.suffix for path in (WEB / "templates").rglob("*") if path.is_file()} == {".html"}
