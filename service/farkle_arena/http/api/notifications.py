"""How the delivery of a notification went."""

from farkle_arena.actions import ladder_organising, tournaments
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
    return notification_view(store(), tournaments.as_creator(store(), actor(), tournament_id))


@blueprint.operation("GET", "/v1/ladders/<ladder_id>/notification", token="required", refuses=(403,))
def get_ladder_notification(ladder_id: str) -> NotificationView:
    """See how the notification of a ladder's latest close went

    For its creator and the admin.
    """
    return notification_view(store(), ladder_organising.as_creator(store(), actor(), ladder_id))
