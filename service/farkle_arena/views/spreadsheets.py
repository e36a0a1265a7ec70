"""Rows as CSV that a spreadsheet opens as it should."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, get_args, get_type_hints

_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # Some spreadsheets take the full-width forms too.


class Columns(NamedTuple):
    """Annotates a field that is not one column: the columns' names, and how its value is split into them."""

    names: tuple[str, ...]
    split: Callable[[Any], Iterable[object]] = tuple


NO_COLUMN = Columns((), lambda _: ())


def as_csv(row_type: type, rows: Iterable[Mapping[str, object]]) -> bytes:
    """The columns follow the fields of `row_type`. Excel garbles accents unless the UTF-8 has a BOM."""
    hints = get_type_hints(row_type, include_extras=True)
    fields = {field: _columns_of(field, hint) for field, hint in hints.items()}
    text = io.StringIO()
    # The header is not quoted, because a BOM before a quote breaks common parsers.
    csv.writer(text).writerow(name for columns in fields.values() for name in columns.names)
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        cells = (cell for field, columns in fields.items() for cell in columns.split(row[field]))
        writer.writerow(map(_never_a_formula, cells))
    return text.getvalue().encode("utf-8-sig")


def _columns_of(field: str, hint: Any) -> Columns:
    for annotation in get_args(hint):
        if isinstance(annotation, Columns):
            return annotation
    if field.endswith("_interval"):
        figure = field.removesuffix("_interval")
        return Columns((f"{figure}_low", f"{figure}_high"), lambda ends: ends or (None, None))
    return Columns((field,), lambda value: [value])


def _never_a_formula(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
