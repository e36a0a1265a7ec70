"""A notification's receiver and its delivery, with the delivery's stored form."""

from dataclasses import dataclass, field
from typing import Literal

from farkle_arena.store.core.codec import decode, encode, from_fields

DeliveryStatus = Literal["pending", "delivered", "failed"]

# The seconds before each retry. They double up to an hour, and add up to just over a day.
RETRY_SECONDS = (*(2**power for power in range(1, 12)), *[3600] * 23)


@dataclass(frozen=True)
class Receiver:
    """Where the end of a tournament or a ladder is posted. It is part of their record."""

    url: str = field(repr=False)
    secret: str = field(repr=False)
    url_given_locally: bool  # The request that set the URL came from the arena's own machine.


@dataclass(frozen=True)
class NotificationDelivery:
    """One notification. Its body is not stored: each attempt builds it, with the names as they are then."""

    id: str  # The `webhook-id` of every attempt, and the id of the RQ job.
    subject_id: str  # The tournament's or the ladder's.
    check_at: float  # If nothing has been heard of its job by then, the scheduler looks for the job.
    status: DeliveryStatus = "pending"
    attempts: int = 0
    last_attempt_at: float | None = None
    last_status: int | None = None
    last_error: str | None = None

    @property
    def retries_left(self) -> tuple[int, ...]:
        """The waits between the attempts that are still to be made."""
        return RETRY_SECONDS[self.attempts :]


def pack_delivery(delivery: NotificationDelivery) -> bytes:
    return encode(delivery)


def unpack_delivery(packed: bytes) -> NotificationDelivery:
    return from_fields(NotificationDelivery, decode(packed))
