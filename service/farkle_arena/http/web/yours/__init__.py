"""The pages on which a visitor acts. They only read: their forms write through the public API."""

from flask import Blueprint

from . import bot, home, length, toolbar, tournament_form


def add_routes(pages: Blueprint) -> None:
    pages.get("/yours", endpoint="yours")(home.page)
    pages.get("/yours/bots/<bot_id>", endpoint="your_bot")(bot.page)
    pages.get("/yours/bots/<bot_id>/status")(bot.status_part)
    pages.get("/yours/tournaments/<tournament_id>")(toolbar.toolbar_part)
    pages.get("/tournaments/new")(tournament_form.new_page)
    pages.post("/tournaments/new/rules")(tournament_form.rules_part)
    pages.post("/tournaments/new/length")(length.length_part)
    pages.get("/tournaments/<tournament_id>/edit")(tournament_form.edit_page)
