"""A Farkle bot on Flask that checks signatures and takes batches.

Run `FARKLE_SIGNING_SECRET=whsec_... python3 flask_bot.py [PORT] [HOST]`, then improve `decide`.
"""

import base64
import hmac
import logging
import os
import sys
import time

from flask import Flask, abort, request
from werkzeug.serving import make_server

SECRET = os.environ.get("FARKLE_SIGNING_SECRET") or sys.exit("Set FARKLE_SIGNING_SECRET to whsec_...")
KEY = base64.b64decode(SECRET.removeprefix("whsec_"))
OLDEST_CALL = 300  # Seconds.
RISK = {1: 0.667, 2: 0.444, 3: 0.278, 4: 0.157, 5: 0.077, 6: 0.023}  # Of a farkle, by dice thrown.

app = Flask(__name__)


def decide(call):
    """Return the legal action with the best rough guess at what the turn will bank."""
    state = call["state"]
    scores = [0 if player.get("out") else player["score"] for player in state["players"]]
    goal = state["rules"]["target"] if state["closer"] is None else max(scores) + 1
    # The guess is for games in which a 1 is worth 100. Cosmic dice have no 1, and their points are small.
    scale = 100 / (state["rules"]["scoring"]["single"]["1"] or 5)

    def worth(action):
        points, dice = action["turn_points"], action["dice_left"]
        if action["type"] != "bank":
            return (1 - RISK[dice]) * (points + (150 + 12 * dice**2) / scale)
        if scores[call["seat"]] + points >= goal:
            return 1_000_000 + points
        return points if state["closer"] is None else 0  # In the final round only the lead counts.

    return max(call["legal_actions"], key=worth)  # Of equals the first, so a cross before a pass.


def is_signed():
    """The Standard Webhooks check."""
    call_id, sent, signatures = (
        request.headers.get(f"webhook-{name}", "") for name in ("id", "timestamp", "signature")
    )
    if not sent.isdecimal() or abs(time.time() - float(sent)) > OLDEST_CALL:
        return False
    digest = hmac.digest(KEY, f"{call_id}.{sent}.".encode() + request.get_data(), "sha256")
    expected = b"v1," + base64.b64encode(digest)
    return any(hmac.compare_digest(expected, given.encode()) for given in signatures.split())


@app.post("/")
def play():
    if not is_signed():
        abort(401)
    calls = request.get_json()
    return [decide(call) for call in calls] if isinstance(calls, list) else decide(calls)


if __name__ == "__main__":
    port = int(sys.argv[1]) if len(sys.argv) > 1 else 8001
    host = sys.argv[2] if len(sys.argv) > 2 else "127.0.0.1"
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    server = make_server(host, port, app, threaded=True)
    print(f"Listening on http://{host}:{server.server_port}/", flush=True)
    server.serve_forever()
