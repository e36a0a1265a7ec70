"""The scheduler's occasional work: finishing interrupted deletions of owners, and retention."""

import logging
from collections.abc import Iterator
from math import inf

from redis.exceptions import RedisError

from farkle_arena.actions import owner_deletion, retention
from farkle_arena.store import Store
from farkle_arena.system.logs import log

REST_SECONDS = 15.0  # Between two passes. A deletion that is younger than this is left to its request.
_DAY_SECONDS = 86_400


class Housekeeping:
    def __init__(self, store: Store, keep_days: int | None) -> None:
        self._store, self._keep_days = store, keep_days
        self._steps: Iterator[None] | None = None  # Of the pass that is under way.
        self._next_pass_at = -inf

    def tick(self, now: float) -> None:
        """Take one short step, if a pass is under way or due."""
        if self._steps is None and now < self._next_pass_at:
            return
        steps, self._steps = self._steps or self._one_pass(now), None
        self._next_pass_at = now + REST_SECONDS
        try:
            next(steps)
        except StopIteration:
            return
        except RedisError:
            raise
        except Exception:  # It would recur in every pass, and must not stop the tournaments.
            log("housekeeping_failed", logging.ERROR)
        else:
            self._steps = steps

    def _one_pass(self, now: float) -> Iterator[None]:
        for owner_id in self._store.owners.deletions_begun_before(now - REST_SECONDS):
            owner_deletion.finish_deletion(self._store, owner_id)
            log("owner_deletion_finished", owner_id=owner_id)
            yield
        if self._keep_days is not None:
            yield from retention.delete_ended_before(self._store, now - self._keep_days * _DAY_SECONDS)
