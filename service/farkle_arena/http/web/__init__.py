"""Pages, rendered on the server from the same views as the API. None of their routes writes."""

from flask import Blueprint, Flask

from . import admin, home, play, starters, yours
from .bot.page import bot_page, presence_part
from .errors import error_response
from .ladder.page import ladder_page
from .match import games, replay
from .rendering import add_security_headers
from .tournament.page import tournament_page


def install(app: Flask) -> None:
    pages = Blueprint("pages", __name__, static_folder="static")
    pages.get("/")(home.page)
    pages.get("/tournaments/<tournament_id>", endpoint="tournament")(tournament_page)
    pages.get("/ladders/<ladder_id>", endpoint="ladder")(ladder_page)
    pages.get("/matches/<match_id>")(games.games_page)
    pages.get("/matches/<match_id>/games/<int:number>", endpoint="replay")(replay.page)
    pages.get("/bots/<name:bot_id>", endpoint="bot")(bot_page)
    pages.get("/presence/<bot_id>")(presence_part)
    pages.get("/starters/<name>")(starters.download)
    pages.get("/join", strict_slashes=False)(starters.join)
    pages.get("/join/<short_id>")(starters.join)
    pages.get("/admin", endpoint="admin")(admin.page)
    play.add_routes(pages)
    yours.add_routes(pages)
    pages.after_request(add_security_headers)
    pages.register_error_handler(Exception, error_response)
    app.register_error_handler(404, error_response)
    app.register_blueprint(pages)
