"""What can be checked in the docs without an arena: links, settings, and the example of the dice."""

import re

import pytest

from farkle_arena.game.dice import GameDice
from farkle_arena.settings import Settings
from farkle_arena.wire.sizes import read_size
from tests.support.specs import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def links(page):
    """Each link within the repository, as the file that it leads to and its anchor."""
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / target).resolve() if target else page, anchor) for target, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@each_page
def test_every_link_and_anchor_exists(page):
    broken = [
        f"{target}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


@each_page
def test_every_named_test_exists(page):
    named = re.findall(r"\w[\w/]*/test_\w+\.py", page.read_text().replace("tests/", ""))
    assert [name for name in named if not (ROOT / "tests" / name).exists()] == []


def test_the_readme_links_to_every_page():
    assert set(PAGES[1:]) - {target for target, _ in links(ROOT / "README.md")} == set()


def test_every_page_that_the_code_names_exists():
    folders = ("service", "workers", "examples", "tests")
    missing = [
        (source.name, page)
        for folder in folders
        for source in (ROOT / folder).rglob("*.py")
        for page in re.findall(r"docs/[\w/-]+\.md", source.read_text())
        if not (ROOT / page).exists()
    ]
    assert missing == []


def test_every_setting_is_documented_and_each_limit_with_its_default():
    text = (ROOT / "docs/reference/settings.md").read_text()
    for name, default in vars(Settings()).items():
        if name.startswith("max_") and default is not None:
            shown = re.search(rf"\| `{name.removeprefix('max_').upper()}`[^|]*\| (\S+) \|", text)[1]
            assert (read_size(shown) if shown.endswith("B") else int(shown.replace(",", ""))) == default, name
        else:
            assert f"| `FARKLE_{name.upper()}` |" in text


def test_the_example_of_the_dice():
    assert GameDice("farkle", 3, 7).throw(9, 6) == (2, 1, 2, 5, 5, 6)
    assert "2 1 2 5 5 6" in (ROOT / "docs/internals/skill.md").read_text()
