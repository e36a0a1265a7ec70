"""A Redis that someone else set up: each way in which it is unfit is named at the start, with the mend."""

import subprocess
from contextlib import closing

import click
import pytest
import trustme

from farkle_arena.store.core.redis_errors import ACL_RULES
from farkle_cli.arena.data_folder import find_redis_server
from farkle_cli.arena.storage import require_redis, wait_for_redis
from tests.support.arena import Arena
from tests.support.redis_server import RedisServer
from tests.support.waiting import free_port, wait_for


def refusal(url):
    with pytest.raises(click.ClickException) as refused:
        require_redis(url)
    return refused.value.message


def url_with_acl(server, rules):
    server.client.execute_command("ACL", "SETUSER", "arena", "on", ">secret", "resetchannels", *rules.split())
    return f"{server.url}?username=arena&password=secret"


@pytest.mark.parametrize(
    ("rules", "named"),
    [
        (ACL_RULES.replace("~rq:*", ""), "RQ's keys, rq:*"),
        (ACL_RULES.replace("~farkle:*", ""), "the keys farkle:*"),
        (ACL_RULES.replace("&farkle:*", ""), "the channels farkle:*"),
        (f"{ACL_RULES} -info", "the command INFO"),
        (f"{ACL_RULES} -@scripting", "the command EVALSHA"),
        (f"{ACL_RULES} -@stream", "the command XADD"),
        (f"{ACL_RULES} -@transaction", "the command MULTI"),
    ],
)
def test_what_an_acl_denies_is_named_and_nothing_is_written(own_redis, rules, named):
    url = url_with_acl(own_redis, rules)
    assert f"denies the arena's user {named}." in refusal(url)
    with pytest.raises(click.ClickException, match="denies"):
        wait_for_redis(url, lambda: False)
    assert own_redis.client.keys() == []


def test_the_api_is_not_ready_until_the_acl_is_mended(own_redis):
    arena = Arena(url_with_acl(own_redis, ACL_RULES.replace("~rq:*", "")))
    assert arena.user.call("GET", "/readyz").refusal == (503, "storage_permission")
    url_with_acl(own_redis, ACL_RULES)
    path = arena.play(["bold", "cautious"])
    assert arena.user.get(path)["status"] == "finished"
    assert own_redis.denied() == ["rq:probe"]


@pytest.mark.parametrize("command", ["INFO", "EVALSHA", "TIME"])
def test_a_disabled_command_is_named(command):
    with closing(RedisServer(options=["--rename-command", command, ""])) as server:
        assert f"the command {command} disabled" in refusal(server.url)


def test_a_cluster_is_named():
    ports = ["--bind", "127.0.0.1", "--port", free_port(), "--cluster-port", free_port()]
    with closing(RedisServer(options=["--cluster-enabled", "yes", *ports])) as server:
        assert "leads to a cluster" in refusal(server.url)


def test_a_sentinel_is_named(tmp_path):
    port, configuration = free_port(), tmp_path / "sentinel.conf"
    configuration.write_text(f"bind 127.0.0.1\nport {port}\n")
    command = [find_redis_server(), configuration, "--sentinel"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tmp_path) as sentinel:
        try:
            wait_for(lambda: "leads to a Sentinel" in refusal(f"redis://127.0.0.1:{port}/0"), "the refusal")
        finally:
            sentinel.kill()


def test_a_database_that_is_not_there_is_named(redis_server):
    assert "no database with the number" in refusal(f"{redis_server.url}?db=99")


def test_each_mistake_with_tls_is_named_and_its_mend_works(tmp_path):
    authority, port = trustme.CA(), free_port()
    trusted, own = tmp_path / "authority.pem", tmp_path / "redis.pem"
    authority.cert_pem.write_to_path(trusted)
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(own)
    options = ["--bind", "127.0.0.1", "--tls-port", port, "--tls-auth-clients", "no"]
    with closing(RedisServer(options=[*options, "--tls-cert-file", own, "--tls-key-file", own])):
        url, by_address = f"rediss://localhost:{port}", f"rediss://127.0.0.1:{port}?ssl_ca_certs={trusted}"
        assert "certificate is not trusted" in refusal(url)
        require_redis(f"{url}?ssl_ca_certs={trusted}")
        require_redis(f"{url}?ssl_cert_reqs=none")
        assert "for another host name" in refusal(by_address)
        require_redis(f"{by_address}&ssl_check_hostname=false")
        assert "certificate file" in refusal(f"{url}?ssl_ca_certs={tmp_path}/missing.pem")
        assert "rediss:// for TLS" in refusal(f"redis://localhost:{port}")
    assert "Connection refused" in refusal(f"redis://127.0.0.1:{port}")
