"""The form for house rules, made from the table of options. A field's name is its path in a request."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from farkle_arena.engine import DEFAULT_RULES, PRESETS, Rules
from farkle_arena.wire.option_kinds import Group, Kind, Option, OptionalGroup, PointsByFace
from farkle_arena.wire.rule_options import FORM_SECTIONS, SCORING


class RuleField(NamedTuple):
    name: str
    label: str
    hint: str
    kind: Kind
    value: Any  # In the rules that the field was made for.
    switch: str = ""  # The name of the field that must be "true" for this one to show.

    @property
    def text(self) -> str:
        return self.kind.form_text(self.value)

    @property
    def choices(self) -> list[tuple[str, str]]:
        return list(self.kind.choices.items())

    @property
    def when(self) -> str:
        """The field's `data-when` attribute."""
        return f"{self.switch}=true" if self.switch else ""


class RuleOptions(NamedTuple):
    sections: dict[str, list[RuleField]]  # By heading.
    by_face: list[tuple[str, str, list[RuleField]]]  # A combination's name, its label, and its six fields.


class PresetChoice(NamedTuple):
    name: str
    description: str
    hints: dict[str, str]  # What each field stands for while it is empty.


def rule_options(rules: Rules = DEFAULT_RULES) -> RuleOptions:
    sections = {heading: list(_fields(options, rules, "rules")) for heading, options in FORM_SECTIONS.items()}
    by_face = []
    for option in SCORING.options:
        if isinstance(kind := option.kind, PointsByFace):
            name, points = f"rules.scoring.{option.name}", kind.dump(getattr(rules.scoring, option.name))
            faces = [
                RuleField(f"{name}.{face}", f"Of {face}s", "", kind.each, points[face]) for face in points
            ]
            by_face.append((name, option.label, faces))
    return RuleOptions(sections, by_face)


def _fields(options: Iterable[Option], values: Any, parent: str, switch: str = "") -> Iterator[RuleField]:
    """The fields for these options, without the points by face, which the form lays out separately."""
    for option in options:
        name, kind, value = f"{parent}.{option.name}", option.kind, getattr(values, option.name)
        if isinstance(kind, OptionalGroup):
            yield RuleField(name, option.label, option.hint, kind, value)
            yield from _fields(kind.options, value or kind.default, name, switch=name)
        elif isinstance(kind, Group):
            yield from _fields(kind.options, value, name)
        elif not isinstance(kind, PointsByFace):
            yield RuleField(name, option.label, option.hint, kind, value, switch)


def _all_fields(rules: Rules) -> dict[str, RuleField]:
    sections, by_face = rule_options(rules)
    groups = [*sections.values(), *(faces for _, _, faces in by_face)]
    return {field.name: field for group in groups for field in group}


@cache
def preset_choices() -> list[PresetChoice]:
    def hint(field: RuleField) -> str:
        return f"Preset: {field.kind.choices[field.text].lower()}" if field.choices else field.text

    return [
        PresetChoice(
            name,
            preset.description,
            {field.name: hint(field) for field in _all_fields(preset.rules).values()},
        )
        for name, preset in PRESETS.items()
    ]


def changes_to_preset(rules: Rules) -> dict[str, str]:
    """What to type in the fields to get these rules from their base."""
    usual, fields = _all_fields(PRESETS[rules.base].rules), _all_fields(rules)
    changes = {}
    for name, field in fields.items():
        hidden = field.switch and fields[field.switch].text == "false"
        if field.text != usual[name].text and not hidden:
            changes[name] = field.text
            if field.switch:  # The field shows only once its switch is set, even if the preset has it on.
                changes[field.switch] = "true"
    return changes
