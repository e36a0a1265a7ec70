"""How the delivery of a notification went."""

from farkle_arena.actions import tournaments
from farkle_arena.http.serving.access import actor
from farkle_arena.http.serving.context import store
from farkle_arena.views.notifications import NotificationView, notification_view

from .smorest import Blueprint

blueprint = Blueprint(
    "notifications", "The end of a tournament or a ladder is posted to its `notify_url`.", stored=True
)


@blueprint.operation("GET", "/v1/tournaments/<tournament_id>/notification", token="required", refuses=(403,))
def get_tournament_notification(tournament_id: str) -> NotificationView:
    """See how a tournament's notification went

    For its creator and the admin.
    """
    tournament = tournaments.as_creator(store(), actor(), tournament_id)
    return notification_view(store(), tournament.id, tournament.receiver)
