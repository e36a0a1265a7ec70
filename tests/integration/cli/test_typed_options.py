"""Dice and rules as people type and save them for a command."""

import pytest

from farkle_arena.engine import PRESETS
from tests.support.commands import parsed, refusal, report


def rules_of(typed):
    return parsed("score", "1", "--rules", typed)["rules"]


@pytest.mark.parametrize("dice", [("1-5-5",), ("(1, 5, 5)",), ("155",), ("1,", "5,", "5"), ("[1", "5", "5]")])
def test_dice_score_the_same_however_they_are_typed(dice):
    assert report("score", *dice)[1]["score"] == 200


@pytest.mark.parametrize("typed", ["five dice", "Five_Dice", '{"base": "five dice"}'])
def test_a_preset_is_found_however_its_name_is_typed(typed):
    assert rules_of(typed) == PRESETS["five-dice"].rules


@pytest.mark.parametrize(
    ("name", "encoding"), [("rules.json", "utf-8-sig"), ("RULES.JSON", "utf-16"), ("rules.json.txt", "utf-8")]
)
def test_a_rules_file_is_read_as_editors_save_it(tmp_path, monkeypatch, name, encoding):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text('{"target": "5,000"}\r\n', encoding)
    assert rules_of(name).target == 5000


@pytest.mark.parametrize(
    ("text", "said"),
    [('{"target": 10.000}', "10.000 is ambiguous"), ('{"target": 500, "target": 600}', "target")],
)
def test_rules_that_could_mean_two_things_are_refused_in_a_file_and_inline(tmp_path, text, said):
    (file := tmp_path / "rules.json").write_text(text)
    assert said in refusal("score", "1", "--rules", file)
    assert said in refusal("score", "1", "--rules", text)


def test_a_missing_rules_file_is_named():
    assert "cannot read nowhere.json: No such file" in refusal("score", "1", "--rules", "nowhere.json")
