"""What the commands make of their settings, their Redis and their disk before they start."""

import fcntl
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import click
import pytest

from farkle_arena.settings import BadSetting, Settings
from farkle_arena.store.core import database, keys
from farkle_arena.system.machine import machine_id
from farkle_cli.arena import data_folder, serve
from farkle_cli.arena.data_folder import DataFolder
from farkle_cli.arena.storage import look_at_redis, require_redis, wait_for_redis
from farkle_cli.environment import read_settings
from tests.support.commands import parsed
from tests.support.waiting import wait_for


@pytest.mark.parametrize("typed", ["1000", "1,000", " 1 000 "])
def test_a_setting_takes_a_number_as_people_type_it(typed):
    assert Settings.from_environment({"FARKLE_MAX_ENTRANTS": typed}).max_entrants == 1000


@pytest.mark.parametrize("typed", ["1.000", "1,00", "0", "many"])
def test_a_bad_number_names_its_setting(typed):
    with pytest.raises(BadSetting, match="FARKLE_MAX_ENTRANTS is a whole number from 1"):
        Settings.from_environment({"FARKLE_MAX_ENTRANTS": typed})


def test_a_setting_takes_a_word_in_any_case():
    assert Settings.from_environment({"FARKLE_ADVICE": "Admin "}).advice == "admin"


@pytest.mark.parametrize("command", ["up", "serve"])
def test_the_supervisor_and_a_server_not_yet_patched_import_nothing_heavy(command):
    script = f"import sys, farkle_cli.arena.{command}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"redis", "rq", "flask", "numpy", "numba", "pycurl", "rich", "gevent"}.isdisjoint(loaded)


def want_a_password(server, monkeypatch):
    server.client.config_set("requirepass", "right")


def be_too_old(server, monkeypatch):
    monkeypatch.setattr(database, "OLDEST_REDIS", (99, 2))


@pytest.mark.parametrize(("spoil", "words"), [(want_a_password, "password"), (be_too_old, "99.2 or later")])
def test_an_unusable_redis_ends_all_but_serve_which_logs_it(own_redis, monkeypatch, capsys, spoil, words):
    spoil(own_redis, monkeypatch)
    with pytest.raises(click.ClickException, match=words):
        require_redis(own_redis.url)
    with pytest.raises(click.ClickException, match=words):
        wait_for_redis(own_redis.url, lambda: False)
    look_at_redis(own_redis.url)
    assert words in capsys.readouterr().err


def test_a_later_releases_data_ends_serve_too(redis_server):
    redis_server.client.set(keys.FORMAT, 99)
    with pytest.raises(click.ClickException, match="format 99"):
        look_at_redis(redis_server.url)


def test_redis_with_a_full_disk_ends_up_and_is_waited_for_by_a_part(own_redis, capsys):
    (own_redis.folder / "dump.rdb").mkdir()  # So that no snapshot can take its name.
    own_redis.client.config_set("save", "3600 1")
    own_redis.client.bgsave()
    wait_for(lambda: own_redis.client.info()["rdb_last_bgsave_status"] == "err", "a failed save")
    with pytest.raises(click.ClickException, match="disk"):
        require_redis(own_redis.url)
    wait_for_redis(own_redis.url, stopping=iter([False, True]).__next__)
    assert '"cause":"storage_disk_full"' in capsys.readouterr().err


def test_a_data_folder_on_a_full_disk_is_named(tmp_path, monkeypatch):
    full = shutil.disk_usage(tmp_path)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: full)
    with pytest.raises(click.ClickException, match=r"The disk that holds .* is full"):
        DataFolder(tmp_path)


def test_parts_that_outlive_their_supervisor_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(data_folder, "_ORPHAN_SECONDS", 0)
    with (tmp_path / "lock").open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with pytest.raises(click.ClickException, match="Parts of an earlier start still run"):
            DataFolder(tmp_path)


def test_a_backup_that_redis_would_ignore_is_refused(tmp_path):
    (tmp_path / "appendonlydir").mkdir()
    for name in ("appendonly.aof", "appendonlydir/appendonly.aof.1.incr.aof"):
        (tmp_path / name).touch()
    with pytest.raises(click.ClickException, match="already holds data"):
        DataFolder(tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has containers")
def test_containers_with_names_of_their_own_are_one_machine(monkeypatch):
    outside = machine_id()
    monkeypatch.setattr(socket, "gethostname", lambda: "container")
    assert machine_id() == outside


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/shm")
def test_metrics_are_kept_off_the_disk_which_may_fill():
    folder = Path(serve.scratch_folder())
    folder.rmdir()
    assert folder.parent == Path("/dev/shm")


def test_a_platforms_redis_url_is_used_unless_the_arena_has_its_own():
    platform = {"REDIS_URL": "redis://platform:1/0"}
    assert Settings.from_environment(platform).redis_url == "redis://platform:1/0"
    assert Settings.from_environment(platform | {"FARKLE_REDIS_URL": " "}).redis_url == "redis://platform:1/0"
    assert (
        Settings.from_environment(platform | {"FARKLE_REDIS_URL": "redis://own"}).redis_url == "redis://own"
    )


def test_a_bad_redis_url_is_named_and_stops_no_command_that_has_no_use_for_it(monkeypatch):
    monkeypatch.setenv("REDIS_URL", "for-another-program:6379")
    with pytest.raises(click.ClickException, match=r"^REDIS_URL is a URL"):
        read_settings(uses_redis=True)
    assert read_settings().redis_url == Settings().redis_url


@pytest.mark.parametrize("command", ["up", "serve"])
def test_a_platforms_port_is_used_unless_the_option_is_given(command, monkeypatch):
    monkeypatch.setenv("PORT", "5123")
    assert (parsed(command)["port"], parsed(command, "--port", 9000)["port"]) == (5123, 9000)
    monkeypatch.setenv("PORT", "")
    assert parsed(command)["port"] == 8000


def test_days_to_keep_are_unset_or_at_least_one():
    assert [Settings.from_environment({"FARKLE_KEEP_DAYS": days}).keep_days for days in ("", "30")] == [
        None,
        30,
    ]
    with pytest.raises(BadSetting, match="FARKLE_KEEP_DAYS is a whole number from 1"):
        Settings.from_environment({"FARKLE_KEEP_DAYS": "0"})
