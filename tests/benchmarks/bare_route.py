"""The API's baseline: a bare Flask route that returns constant JSON, under the same gunicorn."""

import sys

from gevent import monkey

if __name__ == "__main__":
    monkey.patch_all()
    from flask import Flask

    from farkle_arena.http.server.gunicorn import Gunicorn
    from farkle_arena.system.logs import start_logging

    app = Flask(__name__)
    app.post("/")(lambda: {"score": 300})
    start_logging("info")
    Gunicorn(lambda: app, f"127.0.0.1:{sys.argv[1]}", 1).run()
