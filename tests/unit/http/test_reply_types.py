"""A reply's one type gives its schema in the spec and its columns in a CSV file."""

from typing import Annotated, NotRequired, TypedDict

import pytest
from flask import Flask

from farkle_arena.actions.owners import Credentials
from farkle_arena.http.api.paging import Page
from farkle_arena.http.api.smorest import Blueprint
from farkle_arena.http.api.specs import new_api
from farkle_arena.views.spreadsheets import NO_COLUMN, Columns, as_csv


class PetView(TypedDict):
    name: Annotated[str, "What it answers to."]
    age_interval: tuple[float, float] | None
    size: Annotated[tuple[int, int], Columns(("height", "length"))]
    tame: Annotated[bool, NO_COLUMN]


class OwnedPetView(PetView):
    owner: NotRequired[str]


PET = {"name": "=Rex", "age_interval": None, "size": (30, 50), "tame": True}


def served(route, **options):
    app, blueprint = Flask(__name__), Blueprint("pets", "")
    blueprint.operation("GET", "/pets", **options)(route)
    api = new_api(app, "Pets", "")
    api.register_blueprint(blueprint)
    return app.test_client(), api.spec.to_dict()["components"]["schemas"]


def test_a_routes_return_type_is_its_schema():
    def list_pets() -> Page[OwnedPetView]:
        return {"items": [PET], "next_cursor": None}

    client, schemas = served(list_pets)
    assert client.get("/pets").json["items"] == [PET | {"size": [30, 50]}]
    assert schemas["OwnedPetPage"]["properties"]["items"]["items"]["$ref"].endswith("/OwnedPet")
    pet = schemas["OwnedPet"]
    assert pet["required"] == ["age_interval", "name", "size", "tame"]
    assert pet["properties"]["name"] == {"type": "string", "description": "What it answers to."}
    assert pet["properties"]["age_interval"]["type"] == ["array", "null"]


def test_a_record_is_refused_as_a_reply_type():
    def get_pet() -> Credentials: ...

    with pytest.raises(TypeError, match="cannot be in a reply"):
        served(get_pet)


def test_a_record_that_a_route_returns_by_mistake_is_not_sent():
    def get_pet() -> PetView:
        return PET | {"name": Credentials("owner", "private")}

    reply = served(get_pet)[0].get("/pets")
    assert reply.status_code == 500
    assert "private" not in reply.text


def test_a_rows_type_gives_the_columns():
    assert as_csv(PetView, [PET]).decode("utf-8-sig").splitlines() == [
        "name,age_low,age_high,height,length",
        '"\'=Rex","","",30,50',
    ]
