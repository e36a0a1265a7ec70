"""Finds the entrants of a tournament in folders, as a course site exports them."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from farkle_arena.bots.programs.files import (
    ENTRY_FILES,
    ENTRY_FILES_IN_WORDS,
    NotAProgram,
    Program,
    entry_file,
    has_interpreter,
    program_at,
)
from farkle_arena.bots.programs.versions import is_source

_ARCHIVE = re.compile(r"(.+?)(\.tar)?\.(zip|tar|tgz|gz|bz2|xz|zst|7z|rar)", re.IGNORECASE)
_CLUTTER = ("__macosx", "__pycache__", "node_modules", "thumbs.db", "desktop.ini")
_OTHER_CODE = (".ipynb", ".class")
_DEEPEST = 4  # Folders within a submission, in which its bot is looked for.
_NAMES_QUOTED = 5


class Entrant(NamedTuple):
    name: str
    bot: Program | str | None  # A program, a house bot's name or a URL. None if it has no bot.
    origin: str  # What it is called if another entrant has the same name.
    reason: str = ""  # Why it has no bot.
    version: str | None = None


def entrants_at(path: Path, passed_over: Collection[Path] = ()) -> tuple[list[Entrant], list[Path]]:
    """The bot at a path, or else each submission in that folder, and the files that are no submission.

    `passed_over` are resolved paths that are neither, such as the folder of an earlier run's results.
    """
    if not path.is_dir() or entry_file(path):
        return [_submission(path)._replace(origin=str(path))], []
    contents = [inner for inner in _contents(path) if Path(os.path.realpath(inner)) not in passed_over]
    folders = {inner.name for inner in contents if inner.is_dir() and not _is_empty(inner)}
    entrants, strays = [], []
    for inner in contents:
        archive = _ARCHIVE.fullmatch(inner.name)
        if inner.is_dir() or _is_code(inner) or (archive and archive[1] not in folders):
            entrants.append(_submission(inner, among_others=True))
        else:
            strays.append(inner)
    return (entrants, strays) if entrants else ([_submission(path)], [])


def may_hold_submissions(folder: Path) -> bool:
    """Whether a bot's folder also holds subfolders or other code, as a class's folder would."""
    return sum(inner.is_dir() or _is_code(inner) for inner in _contents(folder)) > 1


def unplayed_bots(program: Program) -> list[Path]:
    """Other bots in a submission or its subfolders. The one that is played may be a forgotten starter."""
    if not (program.whole_folder and program.entry) or program.entry.name.lower() == "run":
        return []
    names = {name.lower() for name in ENTRY_FILES}
    files = [*program.folder.glob("[!.]*"), *program.folder.glob("[!._]*/*")]
    return sorted(file for file in files if file.name.lower() in names and file != program.entry)


def program_entrant(name: str, program: Program, origin: str) -> Entrant:
    try:
        return Entrant(name, program, origin, version=program.version())
    except OSError as error:
        return Entrant(name, None, origin, _unreadable(error))


def with_distinct_names(entrants: Sequence[Entrant]) -> list[Entrant]:
    """Names that differ only in their capitals are the same, because each becomes a file's name."""
    counts = Counter(_as_text(entrant.name).casefold() for entrant in entrants)
    named, taken = [], set()
    for entrant in entrants:
        is_shared = counts[_as_text(entrant.name).casefold()] > 1
        name = wanted = _as_text(entrant.origin if is_shared else entrant.name)
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{wanted} ({number})"
        taken.add(name.casefold())
        named.append(entrant._replace(name=name, reason=_as_text(entrant.reason)))
    return named


def _as_text(name: str) -> str:
    """macOS stores an accent apart from its letter, and a file's name need not be UTF-8 at all."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))


def _submission(path: Path, among_others: bool = False) -> Entrant:
    archive = None if path.is_dir() else _ARCHIVE.fullmatch(path.name)
    name = archive[1] if archive else Path(os.path.abspath(path)).name if path.is_dir() else path.stem
    try:
        if archive:
            raise NotAProgram(_not_unpacked(path))
        if path.is_dir():
            return program_entrant(name, program_at(_bot_folder(path)), path.name)
        if not (has_interpreter(path) or _is_executable(path)):
            raise NotAProgram(f"{path.name} cannot be run. A bot is a .py, .js, .java or executable file.")
        return program_entrant(name, program_at(path)._replace(shares_folder=among_others), path.name)
    except NotAProgram as error:
        return Entrant(name, None, path.name, str(error))
    except OSError as error:
        return Entrant(name, None, path.name, _unreadable(error))


def _bot_folder(submission: Path) -> Path:
    """The shallowest folder that holds a bot. Raises NotAProgram."""
    folders, files = [submission], []
    for _ in range(_DEEPEST + 1):
        found = [folder for folder in folders if entry_file(folder)]
        if len(found) == 1:
            return found[0]
        if found:
            raise NotAProgram(f"It holds more than one bot, in {_listed(found, submission)}.")
        contents = [inner for folder in folders for inner in _contents(folder)]
        files += [inner for inner in contents if not inner.is_dir()]
        folders = [inner for inner in contents if inner.is_dir() and not inner.is_symlink()]
    if archives := [file for file in files if _ARCHIVE.fullmatch(file.name)]:
        raise NotAProgram(_not_unpacked(archives[0]))
    if not files:
        raise NotAProgram("The submission is empty.")
    raise NotAProgram(f"It holds no {ENTRY_FILES_IN_WORDS}, only {_listed(files, submission)}.")


def _contents(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir(), key=lambda path: (_as_text(path.name).casefold(), path.name)):
        if not (path.name.startswith(".") or path.name.lower() in _CLUTTER):
            yield path


def _is_empty(folder: Path) -> bool:
    return os.access(folder, os.R_OK) and not any(_contents(folder))


def _is_code(file: Path) -> bool:
    """An editor may have added a suffix of its own, as in bot.py.txt."""
    is_named_as_code = (
        is_source(file) or is_source(file.with_suffix("")) or file.suffix.lower() in _OTHER_CODE
    )
    return is_named_as_code or _is_executable(file)


def _is_executable(file: Path) -> bool:
    """On a memory stick or a Windows drive every file is executable, so a document is told by its suffix."""
    may_be_program = not file.suffix or is_source(file) or file.suffix.lower() in (".out", ".bin")
    return may_be_program and file.is_file() and os.access(file, os.X_OK)


def _listed(paths: Sequence[Path], submission: Path) -> str:
    names = [str(path.relative_to(submission)) for path in paths[:_NAMES_QUOTED]]
    return ", ".join(names) + (f" and {len(paths) - len(names):,} more" if len(paths) > len(names) else "")


def _not_unpacked(archive: Path) -> str:
    return f"{archive.name} is an archive that was not unpacked."


def _unreadable(error: OSError) -> str:
    return f"Cannot read {error.filename}: {error.strerror}."
