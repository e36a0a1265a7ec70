"""The limit on loans of one bot holds when requests race."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.ladders import Entrant

BORROWERS = 10


@pytest.mark.parametrize("method", ["POST", "PATCH"])
def test_requests_that_race_borrow_a_bot_only_three_times(arena, new_bot, method):
    lent = Entrant(arena, new_bot(), "lent")
    owners = [arena.user.new_owner() for _ in range(BORROWERS)]
    paths = [owner.create([], entry="open") if method == "PATCH" else "/v1/tournaments" for owner in owners]
    together = threading.Barrier(BORROWERS)

    def borrow(owner, path):
        together.wait()
        return owner.call(method, path, {"name": "Loan", "bots": ["lent", "bold"]})

    with ThreadPoolExecutor(BORROWERS) as pool:
        replies = list(pool.map(borrow, owners, paths))

    refusals = Counter(reply.refusal for reply in replies if reply.status >= 400)
    assert refusals == {(409, "too_many_loans"): BORROWERS - 3}
    assert len(arena.store.backlog.loans_of(lent.id)) == 3
