"""Ways for a BotServer to misbehave."""

import itertools
import socket
import struct
import time


def hangs(handler, body):
    handler.rfile.read()  # Until the arena hangs up.


def resets(handler, body):
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    handler.rfile.close()
    handler.connection.close()
    handler.close_connection = True


def says(text, status=200, **headers):
    return lambda handler, body: handler.reply(text, status, **headers)


def outage(seconds, misbehave, from_call=20):
    """Behaves well until a call, and then badly for a while."""
    calls, ends_at = itertools.count(), []

    def for_a_while(handler, body):
        if next(calls) == from_call:
            ends_at.append(time.monotonic() + seconds)
        return misbehave(handler, body) if ends_at and time.monotonic() < ends_at[0] else False

    return for_a_while
