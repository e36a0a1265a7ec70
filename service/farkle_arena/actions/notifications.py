"""Where a tournament's or a ladder's end is posted, and what follows from each attempt to post it."""

from dataclasses import replace

from farkle_arena.settings import Settings
from farkle_arena.store import Store
from farkle_arena.store.bots.registry import new_signing_secret
from farkle_arena.store.notifications.outbox import LOST_SECONDS
from farkle_arena.store.notifications.records import NotificationDelivery, Receiver

from .bot_urls import check_url


def receiver_at(
    settings: Settings, url: str | None, from_this_machine: bool, present: Receiver | None = None
) -> Receiver | None:
    """The receiver for a request's `notify_url`. Sending the `present` URL again keeps its secret."""
    if url is None:
        return None
    check_url(settings.bot_networks.for_url(from_this_machine), url, "notify_url")
    secret = present.secret if present and present.url == url else new_signing_secret()
    return Receiver(url, secret, from_this_machine)


def begin_attempt(store: Store, subject_id: str, delivery_id: str) -> bool:
    """Returns whether the delivery is still pending. It may be over, deleted, or replaced by a later one."""
    check_at = store.database.now() + LOST_SECONDS
    return bool(store.outbox.change(subject_id, delivery_id, lambda old: replace(old, check_at=check_at)))


def drop(store: Store, subject_id: str, delivery_id: str) -> None:
    store.outbox.change(subject_id, delivery_id, lambda _: None)


def end_attempt(
    store: Store, subject_id: str, delivery_id: str, status: int | None, error: str | None
) -> None:
    """Record an attempt, which succeeded if there is no `error`. `status` is that of the receiver's reply."""
    now = store.database.now()

    def edit(delivery: NotificationDelivery) -> NotificationDelivery:
        waits = delivery.retries_left
        return replace(
            delivery,
            status="delivered" if error is None else "pending" if waits else "failed",
            check_at=now + (waits[0] if waits else 0) + LOST_SECONDS,
            attempts=delivery.attempts + 1,
            last_attempt_at=now,
            last_status=status,
            last_error=error,
        )

    store.outbox.change(subject_id, delivery_id, edit)
