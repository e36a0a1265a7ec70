"""Owners and their tokens."""

from typing import Annotated, TypedDict

from flask import request

from farkle_arena.actions import admission, owner_deletion, owners
from farkle_arena.http.serving.access import actor
from farkle_arena.http.serving.context import settings, store
from farkle_arena.system.long_reads import long_read
from farkle_arena.views.owners import OwnerHoldingsView, holdings_view
from farkle_arena.views.sharing import computing

from .paging import Page, PageQuery, PageRequest, offset_page
from .smorest import Blueprint

blueprint = Blueprint("owners", "An owner is whoever holds a token.", stored=True)

_PUBLISHED_TAGS = ["bots"]  # Generated clients find an operation under its tag, so these keep theirs.


class OwnerView(TypedDict):
    id: str
    token: Annotated[str, "Shown this once."]


class IdentityView(TypedDict):
    id: Annotated[str, "The `owner_id` of what this token makes."]
    admin: bool


def _owner_view(credentials: owners.Credentials) -> OwnerView:
    return {"id": credentials.id, "token": credentials.token}


@blueprint.operation("POST", "/v1/owners", status=201, token="optional", refuses=(403,), tags=_PUBLISHED_TAGS)
def create_owner() -> OwnerView:
    """Get a token"""
    return _owner_view(owners.create(store(), settings(), actor()))


@blueprint.operation("GET", "/v1/owners/me", token="required", tags=_PUBLISHED_TAGS)
def get_own_identity() -> IdentityView:
    """Check a token, and learn whose it is"""
    return {"id": actor().require_token(), "admin": actor().is_admin}


@blueprint.operation(
    "POST", "/v1/owners/<owner_id>/token", token="required", refuses=(403,), tags=_PUBLISHED_TAGS
)
def reissue_token(owner_id: str) -> OwnerView:
    """Replace a lost token

    For the admin. The old token stops working.
    """
    return _owner_view(owners.reissue_token(store(), actor(), owner_id))


@blueprint.operation("GET", "/v1/owners", token="required", refuses=(403,))
@blueprint.arguments(PageQuery, "query")
def list_owners(asked: PageRequest) -> Page[OwnerHoldingsView]:
    """List the owners, largest first

    For the admin.
    """
    reader = actor()
    found = long_read(lambda: owners.largest(store(), reader))
    return offset_page(asked, found[asked.offset :], holdings_view)


@blueprint.operation("DELETE", "/v1/owners/<owner_id>", status=204, token="required", refuses=(403,))
def delete_owner(owner_id: str) -> None:
    """Delete an owner, with their bots, tournaments and ladders

    For the admin, or that owner. In other people's results their bots keep their figures, under a neutral
    name. If the request is interrupted once the token has stopped working, the arena finishes the deletion.
    """
    admission.admit_owner_deletion(store(), actor(), request.remote_addr)
    with computing("deleting owners"):  # Each deletion scans Redis's keys.
        owner_deletion.delete_owner(store(), actor(), owner_id)
