"""The body of a notification, and how its delivery went."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple, TypedDict

from farkle_arena.store import Store
from farkle_arena.store.ladders.records import Ladder
from farkle_arena.store.notifications.records import Receiver
from farkle_arena.store.tournaments.records import Tournament

from . import ladders, standings
from .chat import ChatFields, chat_fields
from .times import Timestamp, rfc3339

ROWS_SENT = 10
_HAPPENED = {"finished": "finished", "failed": "failed", "cancelled": "was cancelled"}


class NotificationData(TypedDict):
    id: str
    name: str
    reason: str | None
    standings: Sequence[standings.StandingView | ladders.LadderRowView]


class NotificationBody(ChatFields):
    type: str
    timestamp: Timestamp
    data: NotificationData


class Message(NamedTuple):
    receiver: Receiver
    body: NotificationBody


class NotificationView(TypedDict):
    notify_url: str | None
    status: Annotated[
        Literal["none", "waiting", "pending", "delivered", "failed"],
        "`waiting` until the end, then `pending` while attempts are made. `none` if the end has no URL.",
    ]
    webhook_id: str | None
    attempts: int
    last_attempt_at: Timestamp | None
    last_status: Annotated[int | None, "The HTTP status of the receiver's latest reply."]
    last_error: Annotated[str | None, "Why the latest attempt failed."]


def notification_view(store: Store, subject: Tournament | Ladder) -> NotificationView:
    """For the creator of a tournament or a ladder, and the admin."""
    receiver, ended = subject.receiver, subject.ended if isinstance(subject, Tournament) else subject.stopped
    delivery = store.outbox.latest(subject.id) if receiver and ended else None
    return {
        "notify_url": receiver.url if receiver else None,
        "status": delivery.status if delivery else "waiting" if receiver and not ended else "none",
        "webhook_id": delivery.id if delivery else None,
        "attempts": delivery.attempts if delivery else 0,
        "last_attempt_at": rfc3339(delivery.last_attempt_at) if delivery else None,
        "last_status": delivery.last_status if delivery else None,
        "last_error": delivery.last_error if delivery else None,
    }


def message_about(store: Store, subject_id: str) -> Message | None:
    """What to post about a tournament or a ladder, unless it no longer has an end or a receiver."""
    if tournament := store.results.find(subject_id):
        return _about_tournament(store, tournament)
    ladder = store.ladders.find(subject_id)
    return _about_ladder(store, ladder) if ladder else None


def _about_tournament(store: Store, tournament: Tournament) -> Message | None:
    if tournament.receiver is None or tournament.ended_at is None:
        return None
    rows = standings.standings_of(store, tournament).rows[:ROWS_SENT]
    # The order of a tournament that stopped early is no result to announce.
    ranks = [(row["rank"], row["name"]) for row in rows if tournament.status == "finished"]
    body: NotificationBody = {
        "type": f"tournament.{tournament.status}",
        "timestamp": rfc3339(tournament.ended_at),
        "data": {
            "id": tournament.id,
            "name": tournament.name,
            "reason": tournament.reason,
            "standings": rows,
        },
        **chat_fields(tournament.name, _HAPPENED[tournament.status], ranks, tournament.reason),
    }
    return Message(tournament.receiver, body)


def _about_ladder(store: Store, ladder: Ladder) -> Message | None:
    if ladder.receiver is None or ladder.closes_at is None or not ladder.stopped:
        return None
    rows = ladders.standings_of(store, ladder.id).rows[:ROWS_SENT]
    ranks = [(row["rank"], row["name"]) for row in rows if row["rank"] is not None]
    body: NotificationBody = {
        "type": "ladder.closed",
        "timestamp": rfc3339(ladder.closes_at),
        "data": {"id": ladder.id, "name": ladder.name, "reason": None, "standings": rows},
        **chat_fields(ladder.name, "closed", ranks, None),
    }
    return Message(ladder.receiver, body)
