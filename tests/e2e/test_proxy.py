"""The nginx block in docs/guides/host-an-arena.md, in front of a real `farkle serve`."""

from contextlib import closing

from tests.support.docs import blocks
from tests.support.nginx import needs_nginx, nginx
from tests.support.processes import Deployment, answers
from tests.support.users import User, over_http
from tests.support.waiting import wait_for

(BLOCK,) = blocks("docs/guides/host-an-arena.md", "nginx")


@needs_nginx
def test_the_documented_nginx_block_serves_the_arena(arena, redis_server, tmp_path):
    played = arena.play(["bold", "cautious"])
    entering = arena.user.admin.create([], entry="open").removeprefix("/v1")
    deployment = Deployment(redis_server.url, tmp_path, trusted_proxies=1, max_writes_per_address=3)
    with closing(deployment), nginx(BLOCK.replace(":8000", f":{deployment.port}")) as url:
        deployment.start("serve", "--port", deployment.port, "--processes", 1)
        user = User(over_http(url))
        wait_for(lambda: answers(user), "the API")

        assert user.games(played) == arena.user.games(played)
        assert user.call("GET", f"{played}/games").headers["Transfer-Encoding"] == "chunked"
        assert url in user.call("GET", entering, X_Forwarded_Host="forged.example").body.decode()
        assert user.call("POST", "/v1/score", b" " * 1_100_000).refusal == (413, "too_large")
        assert [user.call("GET", path).status for path in ("/metrics", "//metrics", "/metrics/")] == [404] * 3
        assert deployment.user.call("GET", "/metrics").status == 200
        # Twice the limit and one more, in case a new minute begins among them.
        forging = [user.call("POST", "/v1/owners", X_Forwarded_For=f"192.0.2.{last}") for last in range(7)]
        assert 429 in [reply.status for reply in forging]
