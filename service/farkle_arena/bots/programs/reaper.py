"""Runs a program, and leaves none of its descendants behind. Usage: python reaper.py CONTROL_FD COMMAND...

The program is stopped when the control pipe closes. That also happens if the `farkle` command is killed,
so no program outlives it. The exit status is the program's, or 128 plus the signal that killed it.
"""

import ctypes
import os
import signal
import sys
import threading
import time
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 0.5  # Between SIGTERM and SIGKILL. A wrapper such as `docker run` passes only the first on.


def _signal_group(group: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


def _stop_when_closed(control: int, group: int) -> None:
    os.read(control, 1)
    _signal_group(group, signal.SIGTERM)
    time.sleep(_GRACE_SECONDS)
    _signal_group(group, signal.SIGKILL)


def _adopted() -> list[int]:
    """Linux hands a subreaper the orphans among its descendants, even those that left the process group."""
    try:
        with open(f"/proc/self/task/{os.getpid()}/children") as file:
            return list(map(int, file.read().split()))
    except OSError:
        return []


def main(control: int, command: list[str]) -> int:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    os.set_inheritable(control, False)
    try:
        program = os.posix_spawnp(command[0], command, os.environ, setpgroup=0, setsigdef=[signal.SIGPIPE])
    except OSError as error:
        print(f"{command[0]} cannot be run: {error.strerror}.", file=sys.stderr)
        return 126
    threading.Thread(target=_stop_when_closed, args=(control, program), daemon=True).start()
    ended, status = os.wait()
    while ended != program:
        ended, status = os.wait()
    _signal_group(program, signal.SIGKILL)
    while orphans := _adopted():
        for orphan in orphans:
            os.kill(orphan, signal.SIGKILL)
            os.waitpid(orphan, 0)
    code = os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
