"""Which program a file, a folder or a command line stands for, and the command that starts it."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .versions import version_of

ENTRY_FILES = ("run", "bot.py", "bot.js", "Bot.java")  # A folder's bot is the first of these that it holds.
ENTRY_FILES_IN_WORDS = "run, bot.py, bot.js or Bot.java"
COMMAND_PREFIX = "cmd:"
_PYTHON_SUFFIXES = (".py", ".pyw")
_INTERPRETERS = {".js": "node", ".mjs": "node", ".cjs": "node", ".java": "java"}
_FILE_AND_FUNCTION = re.compile(r"(.+\.pyw?):(\w+)", re.IGNORECASE)
_PYTHON_RUNNER = Path(__file__).with_name("python_runner.py")
# With -c the working folder comes first on the path, where a bot's random.py would hide the runner's import.
_WITHOUT_WORKING_FOLDER = "import sys; sys.path[:] = filter(None, sys.path)\n"


class NotAProgram(ValueError):
    """Its text says why, in full sentences."""


class Program(NamedTuple):
    """A bot that runs in a process of its own."""

    folder: Path  # Its working folder.
    command: tuple[str, ...]  # Empty for a Python file, whose command depends on how it is run.
    entry: Path | None = None  # None for a command line.
    function: str = ""  # Of a Python file.
    whole_folder: bool = False  # It was named by its folder, so every source file there is its own.
    shares_folder: bool = False  # The files beside it are other people's submissions.
    wrapper: tuple[str, ...] = ()  # The words that go before its command.

    def version(self) -> str | None:
        return version_of(self.entry, self.function, self.whole_folder) if self.entry else None

    def command_line(self, seed: str) -> list[str]:
        """`seed` is for a Python file's `random` module."""
        command: Sequence[str] = self.command
        if self.entry and self.function:
            # A wrapper may run the bot in a container, where this interpreter does not exist.
            python = "python3" if self.wrapper else sys.executable
            runner = _WITHOUT_WORKING_FOLDER + _PYTHON_RUNNER.read_text()
            folder = "shared" if self.shares_folder else "own"
            command = [python, "-u", "-B", "-c", runner, self.entry.name, self.function, seed, folder]
        return [*(word.replace("{dir}", str(self.folder)) for word in self.wrapper), *command]

    def environment(self) -> dict[str, str]:
        """Ours, without the settings, among which are an arena's tokens and secrets."""
        variables = {name: value for name, value in os.environ.items() if not name.startswith("FARKLE_")}
        if self.function and self.wrapper:  # Where this interpreter can be seen, `python3` is this one.
            variables["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
        # With a fixed hash seed, a set of strings has the same order in every run.
        return {"PYTHONHASHSEED": "0", **variables, "PWD": str(self.folder), "FARKLE_PROTOCOL": "lines"}


def read_program(text: str) -> Program:
    """The program that is named on a command line. Raises NotAProgram."""
    if text.startswith(COMMAND_PREFIX):
        return Program(Path.cwd(), read_command(text.removeprefix(COMMAND_PREFIX)))
    file, function = named.groups() if (named := _FILE_AND_FUNCTION.fullmatch(text)) else (text, "decide")
    return program_at(Path(os.path.expanduser(file)), function)


def read_command(text: str) -> tuple[str, ...]:
    """Its words, as a shell would split them. No shell runs it."""
    try:
        words = tuple(map(os.path.expanduser, shlex.split(text)))
    except ValueError as error:
        raise NotAProgram(f"The command cannot be split into words. {error}.") from None
    if not words:
        raise NotAProgram("The command is empty.")
    return words


def program_at(path: Path, function: str = "decide") -> Program:
    """Raises NotAProgram."""
    try:
        if not path.exists():
            raise NotAProgram(f"There is no file or folder {path}. This command was run in {Path.cwd()}.")
        if path.is_dir():
            if not (entry := entry_file(path)):
                raise NotAProgram(f"{path} holds no bot. A folder needs {ENTRY_FILES_IN_WORDS}.")
            return _program(path.resolve() / entry.name, function, whole_folder=True)
        if not is_program_file(path):
            raise NotAProgram(
                f"{path} is not a bot. Give a .py, .js or .java file, an executable file, a folder, "
                "cmd:COMMAND or a URL."
            )
        return _program(path.resolve(), function, whole_folder=False)
    except OSError as error:
        raise NotAProgram(f"Cannot read {error.filename}: {error.strerror}.") from None


def entry_file(folder: Path) -> Path | None:
    """Capitals are ignored, as they are on the computers where most bots are written."""
    files = {path.name.lower(): path for path in sorted(folder.iterdir()) if path.is_file()}
    return next((files[name.lower()] for name in ENTRY_FILES if name.lower() in files), None)


def has_interpreter(path: Path) -> bool:
    return path.suffix.lower() in (*_PYTHON_SUFFIXES, *_INTERPRETERS)


def is_program_file(path: Path) -> bool:
    return path.is_file() and (has_interpreter(path) or path.name == "run" or os.access(path, os.X_OK))


def _program(entry: Path, function: str, whole_folder: bool) -> Program:
    if entry.suffix.lower() in _PYTHON_SUFFIXES:
        return Program(entry.parent, (), entry, function, whole_folder)
    return Program(entry.parent, (*_interpreter(entry), f"./{entry.name}"), entry, "", whole_folder)


def _interpreter(entry: Path) -> list[str]:
    """A script's first line is read here, because an archive often drops the right to execute the script."""
    if known := _INTERPRETERS.get(entry.suffix.lower()):
        return [known]
    with entry.open("rb") as file:
        start = file.read(256)
    if start.startswith(b"#!"):
        return os.fsdecode(start[2:].partition(b"\n")[0]).strip().split(maxsplit=1)
    return [] if b"\0" in start else ["sh"]
