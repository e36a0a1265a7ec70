"""A Farkle bot with no dependencies. Improve `decide`.

To play, run `python3 connect.py ARENA bot.py --name NAME --ladder`, and again after each change.
To be a web server instead, run `python3 bot.py [PORT] [HOST]`.
"""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Bank once the turn is worth this much, by how many dice the next throw would have.
BANK_FROM = {1: 300, 2: 300, 3: 400, 4: 1000, 5: 2500, 6: 10_000}


def decide(request):
    """Return one of request["legal_actions"]."""
    state, actions = request["state"], request["legal_actions"]
    scores = [0 if player.get("out") else player["score"] for player in state["players"]]
    if state["phase"] == "start":  # The last player left an offer: start afresh, or piggyback on it.
        afresh, piggyback = actions
        return piggyback if piggyback["turn_points"] >= 500 else afresh
    if state["phase"] == "cross":  # Cross the leading rival. The last action is a pass.
        return max(actions[:-1], key=lambda cross: scores[cross["target"]])

    banks = [action for action in actions if action["type"] == "bank"]  # Most points first.
    rolls = [action for action in actions if action["type"] == "roll"]
    if not banks or not rolls:
        return actions[0]
    bank, total = banks[0], scores[request["seat"]] + banks[0]["turn_points"]
    if state["closer"] is not None:  # The final round: only the lead counts.
        return bank if total > max(scores) else rolls[0]
    # BANK_FROM is for games in which a 1 is worth 100. Cosmic dice have no 1, and their points are small.
    enough = BANK_FROM[bank["dice_left"]] * (state["rules"]["scoring"]["single"]["1"] or 5) / 100
    if total >= state["rules"]["target"] or bank["turn_points"] >= enough:
        return bank
    return rolls[0]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = json.dumps(decide(request)).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


if __name__ == "__main__" and os.environ.get("FARKLE_PROTOCOL") == "lines":
    for line in sys.stdin:  # Run as a program, it reads one request a line, and prints one action a line.
        print(json.dumps(decide(json.loads(line))), flush=True)
elif __name__ == "__main__":
    port = int(sys.argv[1]) if len(sys.argv) > 1 else 8001
    host = sys.argv[2] if len(sys.argv) > 2 else "127.0.0.1"
    server = ThreadingHTTPServer((host, port), Handler)
    print(f"Listening on http://{host}:{server.server_port}/", flush=True)
    server.serve_forever()
