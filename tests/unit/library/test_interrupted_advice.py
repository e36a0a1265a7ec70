"""Ctrl-C, or connect.py's deadline, may stop a bot while the library is loading its solver."""

import subprocess
import sys

PROGRAM = """
import signal, sys
import farkle_arena as farkle

def stop(*_):
    raise KeyboardInterrupt

signal.signal(signal.SIGALRM, stop)
position = {"players": [{"score": 600}, {"score": 0}], "turn": {"roll": [1, 5, 2, 3, 3, 6]}}
advise, interruptions = farkle.advise, 0
while True:
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        advice = advise(position)
        signal.setitimer(signal.ITIMER_REAL, 0)
        break
    except KeyboardInterrupt:
        interruptions += 1
print(interruptions > 0, advice.actions[0].keep)
"""


def test_the_library_still_works_after_its_first_calls_are_interrupted():
    ran = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, timeout=120)

    assert ran.stdout == "True [1]\n", ran.stderr
