"""Small bots that are programs, and a way to find the processes that they leave."""

import shlex
import sys
from contextlib import suppress
from pathlib import Path

import psutil

FIRST_ACTION = "def decide(request):\n    return request['legal_actions'][0]\n"


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def line_program(path, before_each_answer="pass", flush=True):
    """An executable file that speaks the protocol itself, and plays the first legal action."""
    source = f"""#!{sys.executable} -IS
import json, os, sys, time
for line in sys.stdin:
    request = json.loads(line)
    {before_each_answer}
    print(json.dumps(request["legal_actions"][0]), flush={flush})
"""
    written(path, source).chmod(0o755)
    return path


def as_command(*words):
    return f"cmd:{shlex.join(map(str, words))}"


def processes_in(folder):
    """Those whose working folder is this one, or is inside it."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if Path(process.cwd()).is_relative_to(folder.resolve()):
                found.append(process)
    return found
