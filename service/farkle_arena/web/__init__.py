"""Read-only pages, rendered on the server from the same views as the API."""

from flask import Blueprint, Flask

from . import bot, home, match, tournament
from .errors import ProblemReply, error_handler
from .rendering import add_security_headers


def install(app: Flask, problem_reply: ProblemReply) -> None:
    """`problem_reply` answers an error as the API does. Browsers get that answer as a page."""
    pages = Blueprint("pages", __name__, static_folder="static")
    pages.get("/")(home.page)
    pages.get("/tournaments/<tournament_id>", endpoint="tournament")(tournament.page)
    pages.get("/matches/<match_id>")(match.games_page)
    pages.get("/matches/<match_id>/games/<int:number>")(match.replay_page)
    pages.get("/bots/<bot_id>", endpoint="bot")(bot.page)
    pages.after_request(add_security_headers)
    handler = error_handler(problem_reply)
    pages.register_error_handler(Exception, handler)
    app.register_error_handler(404, handler)
    app.register_blueprint(pages)
