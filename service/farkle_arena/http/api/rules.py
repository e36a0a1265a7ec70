"""The presets."""

from typing import TypedDict

import orjson

from farkle_arena.engine import PRESETS
from farkle_arena.http.serving.problems import Problem
from farkle_arena.wire import BadValue, RulesJson, read_preset, rules_fragment

from .paging import Page, PageQuery, PageRequest, offset_page
from .smorest import Blueprint

blueprint = Blueprint("rules", "The preset rule sets.")


class PresetView(TypedDict):
    name: str
    description: str
    rules: RulesJson | orjson.Fragment


def _preset_view(name: str) -> PresetView:
    return {
        "name": name,
        "description": PRESETS[name].description,
        "rules": rules_fragment(PRESETS[name].rules),
    }


@blueprint.operation("GET", "/v1/rules")
@blueprint.arguments(PageQuery, "query")
def list_presets(asked: PageRequest) -> Page[PresetView]:
    """List the presets"""
    return offset_page(asked, list(PRESETS)[asked.offset :], _preset_view)


@blueprint.operation("GET", "/v1/rules/<name>")
def get_preset(name: str) -> PresetView:
    """Read a preset"""
    try:
        return _preset_view(read_preset(name, "name").base)
    except BadValue as error:
        raise Problem(404, "not_found", str(error)) from None
