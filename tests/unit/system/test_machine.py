"""Cores and memory under cgroups, from files laid out as Linux lays them out."""

import os

import pytest

from farkle_arena.system.machine import cores, memory

SERVICE = "system.slice/farkle-arena.service"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)

    def lay_out(membership, files):
        named = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
        for name, text in (named | {"proc/self/cgroup": membership}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        return tmp_path

    return lay_out


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {}, 16),
        ("0::/", {"cpu.max": "max 100000"}, 16),
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "10000 100000"}, 1),
        ("0::/", {"cpu.max": "6400000 100000"}, 16),
        (f"0::/{SERVICE}", {f"{SERVICE}/cpu.max": "300000 100000"}, 3),
        (f"0::/{SERVICE}", {f"{SERVICE}/cpu.max": "max 100000", "system.slice/cpu.max": "4000 1000"}, 4),
        ("3:cpu,cpuacct:/docker/1", {"cpu/cpu.cfs_quota_us": 200000, "cpu/cpu.cfs_period_us": 100000}, 2),
        ("3:cpu,cpuacct:/docker/1", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 16),
    ],
)
def test_cores_are_counted_from_the_quota(machine, membership, files, expected):
    assert cores(machine(membership, files)) == expected


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": 2**28}),
        (f"0::/{SERVICE}", {f"{SERVICE}/memory.max": 2**28, "system.slice/memory.max": "max"}),
        ("4:memory:/docker/1", {"memory/memory.limit_in_bytes": 2**28}),
    ],
)
def test_memory_is_the_containers_or_the_services(machine, membership, files):
    assert memory(machine(membership, files)) == 2**28


def test_a_system_with_no_cgroups_has_all_its_cores(machine, tmp_path):
    assert cores(tmp_path) == 16
