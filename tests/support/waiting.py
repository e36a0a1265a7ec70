"""Waiting for something to happen, with a limit that only a broken test should reach."""

import socket
import time


def wait_for(condition, what, seconds=90, every=0.05):
    give_up_at = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up_at, f"Waited {seconds} s for {what}."
        time.sleep(every)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
