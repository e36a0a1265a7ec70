"""The page where people play.

Its script holds the game and has the public API referee it. What the API says happened is posted here to be
drawn and put into words, so the script knows no rule. Nothing is stored.
"""

from flask import Blueprint

from . import pages


def add_routes(blueprint: Blueprint) -> None:
    blueprint.get("/play", endpoint="play")(pages.page)
    blueprint.post("/play/scenes")(pages.scenes)
    blueprint.post("/play/review")(pages.review)
