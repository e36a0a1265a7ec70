"""A program's version: a digest of its own source files. examples/connect.py computes the same one."""

import hashlib
import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path

_SUFFIXES = (
    "py pyw js cjs mjs ts java kt scala c cc cpp h hpp cs go rs rb pl lua jl r hs ml sh "
    "bash clj d dart erl ex exs fs groovy jar lisp m nim pas php ps1 rkt scm swift tcl vb wasm zig"
)
_NOT_ITS_OWN = ("connect.py", "node_modules", "__pycache__", "__MACOSX")
_IMPORT_LINE = re.compile(r"""^.*(?:import|require|from\s*['"]).*$""", re.MULTILINE)


def version_of(entry: Path, function: str, whole_folder: bool) -> str:
    """It is the same however an editor marks the start of a file, or ends its lines."""
    others = set(_sources_in(entry.parent)) if whole_folder else _sources_named_by(entry)
    if whole_folder and entry.name.lower() == "run" and not others:  # It starts a compiled program.
        others = {file for file in entry.parent.glob("[!.]*") if file.is_file() and not file.suffix}
    sources = [file.read_bytes() for file in [entry, *sorted(others - {entry})]]
    texts = [b"\n".join(source.removeprefix(BOM_UTF8).rstrip().splitlines()) for source in sources]
    return hashlib.sha256(b"\0".join([function.encode(), *texts])).hexdigest()[:7]


def is_source(file: Path) -> bool:
    return file.suffix[1:].lower() in _SUFFIXES.split()


def _is_its_own(path: Path) -> bool:
    if path.name.startswith(".") or path.name in _NOT_ITS_OWN or not os.access(path, os.R_OK):
        return False
    if path.is_dir():
        return not (path.is_symlink() or (path / "pyvenv.cfg").exists())
    return path.is_file() and is_source(path)


def _sources_in(folder: Path) -> Iterator[Path]:
    for path in filter(_is_its_own, folder.iterdir()):
        yield from _sources_in(path) if path.is_dir() else [path]


def _sources_named_by(entry: Path) -> set[Path]:
    """A file may share its folder with other bots, so only the files and subfolders that it names count."""
    found, unread, unnamed = {entry}, [entry], set(entry.parent.iterdir())
    while unread:
        file = unread.pop()
        text = file.read_text("utf-8", "replace")
        has_imports = file.suffix.lower() in (".py", ".pyw", ".js", ".mjs", ".cjs")
        imports = "\n".join(_IMPORT_LINE.findall(text)) if has_imports else text
        for path in [path for path in unnamed if path.stem in text and _is_its_own(path)]:
            is_quoted = f'"{path.stem}"' in text or f"'{path.stem}'" in text  # As for `import_module`.
            if is_quoted or re.search(rf"\b{re.escape(path.stem)}\b", text if path.is_dir() else imports):
                unnamed.remove(path)
                new = set(_sources_in(path) if path.is_dir() else [path]) - found
                found |= new
                unread += new
    return found
