"""The `roster` of a request: labels as they are pasted from a spreadsheet."""

import unicodedata
from typing import Any

from farkle_arena.store.bots.registry import folded
from farkle_arena.wire import BadValue
from farkle_arena.wire.values import read_name, shown

from .requests import ListField, TextField

MOST_LABELS = 1000
_LONGEST_LABEL = 200


class RosterField(ListField):
    """Tabs and runs of spaces become one space, and blank labels are left out."""

    def __init__(self) -> None:
        about = (
            "A label, such as a name, for each person who may enter. Each gets a personal code, and only "
            "those codes then enter. When the list is sent again, the labels that stay keep their codes."
        )
        super().__init__(TextField("text"), 0, MOST_LABELS, load_default=None, about=about)

    def read(self, value: Any, path: str) -> list[str]:
        if not isinstance(value, list):
            raise BadValue(path, f"must be a list of labels, such as names, not {shown(value)}")
        labels: dict[str, str] = {}
        for index, item in enumerate(value):
            if (label := _read_label(item, f"{path}.{index}")) is None:
                continue
            if folded(label) in labels:
                problem = f"{shown(label)} is listed twice; add something that tells the two apart"
                raise BadValue(f"{path}.{index}", problem)
            if len(labels) == MOST_LABELS:
                raise BadValue(path, f"may have {MOST_LABELS} labels, not {len(value)}")
            labels[folded(label)] = label
        return list(labels.values())


def _read_label(item: Any, path: str) -> str | None:
    """A student's number may come as a number, and a file's first line with a byte order mark."""
    if type(item) is int:
        return str(item)
    if isinstance(item, str):
        item = " ".join(unicodedata.normalize("NFC", item.removeprefix("\ufeff")).split())
        if not folded(item):
            return None
    return read_name(item, path, _LONGEST_LABEL)
