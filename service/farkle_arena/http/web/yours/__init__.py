"""The pages on which a visitor acts. They only read: their forms write through the public API."""

from flask import Blueprint

from . import bot, home, ladder_form, ladder_toolbar, length, rosters, toolbar, tournament_form


def add_routes(pages: Blueprint) -> None:
    pages.get("/yours", endpoint="yours")(home.page)
    pages.get("/yours/bots/<bot_id>", endpoint="your_bot")(bot.page)
    pages.get("/yours/bots/<bot_id>/status")(bot.status_part)
    pages.get("/yours/tournaments/<tournament_id>")(toolbar.toolbar_part)
    pages.get("/tournaments/new")(tournament_form.new_page)
    pages.post("/tournaments/new/rules")(tournament_form.rules_part)
    pages.post("/tournaments/new/length")(length.length_part)
    pages.get("/tournaments/<tournament_id>/edit")(tournament_form.edit_page)
    pages.get("/yours/ladders/<ladder_id>", endpoint="ladder_toolbar")(ladder_toolbar.toolbar_part)
    pages.get("/ladders/new", endpoint="new_ladder")(ladder_form.new_page)
    pages.get("/ladders/<ladder_id>/edit", endpoint="edit_ladder")(ladder_form.edit_page)
    pages.get("/ladders/<ladder_id>/<any(roster, codes):template>")(rosters.ladder_roster_page)
    pages.get("/tournaments/<tournament_id>/<any(roster, codes):template>")(rosters.tournament_roster_page)
