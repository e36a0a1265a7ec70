"""Makes a program of a Python file's function. Usage: python -c THIS_TEXT FILE FUNCTION SEED own|shared

It is passed as text and needs only the standard library of Python 3.9, so it also runs inside a sandbox that
cannot see this package.
"""

import json
import os
import random
import signal
import sys
import traceback
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from types import FrameType
from typing import Any

_LONGEST_ERROR, _LONGEST_TRACEBACK = 300, 4000


def _plain(value: Any) -> Any:
    """Numpy's numbers and arrays are played as the plain values that they hold."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


encode_action = json.JSONEncoder(allow_nan=False, default=_plain).encode


def _users_traceback(error: BaseException) -> str:
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename.startswith("<"):  # This text's, and importlib's.
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames, limit=-20))


def _as_unicode(text: str) -> str:
    """A file's name that is not UTF-8 holds lone surrogates, which strict JSON readers refuse."""
    return text.encode(errors="replace").decode()


def _say_where_and_exit(number: int, frame: FrameType | None) -> None:
    """After a timeout, the log shows the bot's author which line was running."""
    stack = [line for line in traceback.extract_stack(frame) if not line.filename.startswith("<")]
    if stack:
        lines = "".join(traceback.format_list(stack[-20:]))
        os.write(2, f"The bot was stopped here:\n{lines}".encode(errors="replace"))
    os._exit(128 + number)


def _load(file: str, function: str, shares_folder: bool) -> Callable[[Any], Any]:
    """As `import` would: files beside it can be imported, and its `__main__` block does not run."""
    path, name = os.path.abspath(file), os.path.splitext(file)[0]
    name = f"{name}_bot" if name in sys.modules else name
    spec = spec_from_file_location(name, path, loader=(loader := SourceFileLoader(name, path)))
    assert spec is not None
    # A shared folder goes last, or another student's statistics.py would hide the standard one.
    sys.path.insert(len(sys.path) if shares_folder else 0, os.path.dirname(path))
    sys.argv = [file]
    module = sys.modules[name] = module_from_spec(spec)
    try:
        loader.exec_module(module)
    except SystemExit as error:
        sys.exit(f"{_users_traceback(error)}{file} called sys.exit while it was being loaded.")
    except Exception as error:
        sys.exit(_users_traceback(error).rstrip())
    decide: Callable[[Any], Any] = getattr(module, function, None)  # type: ignore[assignment]
    if not callable(decide):
        sys.exit(f"{file} has no function {function}. Write `def {function}(request):`.")
    return decide


def _answer(decide: Callable[[Any], Any], request: Any) -> str:
    try:
        action = decide(request)
    except (Exception, SystemExit) as error:
        raised = f"It raised {type(error).__name__}: {error}"[:_LONGEST_ERROR]
        trace = _users_traceback(error)[-_LONGEST_TRACEBACK:]
        return encode_action({"error": _as_unicode(raised), "traceback": _as_unicode(trace)})
    if not isinstance(action, dict):
        returned = "None" if action is None else f"a {type(action).__name__}"
        return encode_action({"error": f"It returned {returned}, and an action is a dict."})
    try:
        return encode_action(action)
    except (TypeError, ValueError, RecursionError) as error:
        return encode_action({"error": f"What it returned is not JSON: {error}."})


def main(file: str, function: str, seed: str, folder: str) -> None:
    # The requests and answers move to descriptors of their own, which `print` and `input` cannot disturb.
    with open(os.dup(0), encoding="utf-8") as requests, open(os.dup(1), "w", 1, "utf-8") as answers:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        signal.signal(signal.SIGTERM, _say_where_and_exit)
        random.seed(seed)
        decide = _load(file, function, folder == "shared")
        for line in requests:
            answers.write(_answer(decide, json.loads(line)) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
