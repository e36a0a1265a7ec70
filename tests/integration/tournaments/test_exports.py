"""An export is compressed for a client that allows it, and can be resumed."""

import gzip
import io
import zlib

import pytest

from farkle_arena.lab.errors import CannotJudge
from farkle_arena.lab.exports import records
from farkle_arena.views.games import MOST_EXPORTS


@pytest.fixture
def export(arena):
    return arena.play(["cautious", "bold", "solver"], games_per_match=2) + "/games"


def fetch(arena, path, encoding, method="GET"):
    with arena.app.test_client().open(path, method=method, headers={"Accept-Encoding": encoding}) as reply:
        assert (reply.status_code, reply.headers["Vary"]) == (200, "Accept-Encoding")
        return reply.headers.get("Content-Encoding"), list(reply.response)


def test_it_is_compressed_only_if_the_client_allows(arena, export):
    plain = arena.user.call("GET", export).body
    assert fetch(arena, export, "gzip;q=0, br") == (None, plain.splitlines(keepends=True))
    encoding, pieces = fetch(arena, export, "deflate, gzip")
    compressed = b"".join(pieces)
    assert (encoding, gzip.decompress(compressed)) == ("gzip", plain)
    assert len(compressed) < len(plain) / 4
    cut_off = zlib.decompressobj(wbits=31).decompress(b"".join(pieces[:2]))
    assert cut_off.splitlines() == plain.splitlines()[:2]
    with pytest.raises(CannotJudge, match="gunzip"):
        next(records(io.BytesIO(compressed)))
    for _ in range(MOST_EXPORTS + 1):  # One that never begins gives its place back too.
        fetch(arena, export, "gzip", "HEAD")


def test_it_resumes_from_any_game(arena, export):
    lines = arena.user.call("GET", export).body.splitlines()
    for match, game, skipped in [(0, 0, 0), (0, 1, 1), (1, 1, 3), (1, 2, 4), (2, 2, 6), (99, 0, 6)]:
        rest = arena.user.call("GET", f"{export}?from_match={match}&from_game={game}")
        assert rest.body.splitlines() == lines[skipped:]
    assert arena.user.call("GET", f"{export}?from_game=-1").refusal == (422, "invalid_value")
