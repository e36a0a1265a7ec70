"""What can be checked of the Dockerfile, the compose file and the pins without a Docker engine."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from collections import defaultdict
from itertools import chain

import click
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from farkle_arena.settings import Settings
from farkle_arena.system.starters import STARTERS
from farkle_cli.main import farkle
from tests.support.specs import ROOT

DOCKERFILE = (ROOT / "Dockerfile").read_text()
SERVICES = yaml.safe_load((ROOT / "deploy" / "compose.yaml").read_text())["services"]


def parsed(name, *arguments):
    return farkle.get_command(click.Context(farkle), name).make_context(name, list(arguments)).params


def test_the_files_that_the_image_copies_build_the_whole_package(tmp_path):
    allowed = (ROOT / ".dockerignore").read_text().split()
    for *sources, target in map(str.split, re.findall(r"^COPY (?!--from)(.*)", DOCKERFILE, re.M)):
        (tmp_path / target).mkdir(exist_ok=True)
        for source in sources:
            assert f"!{source}" in allowed
            if (ROOT / source).is_dir():
                shutil.copytree(
                    ROOT / source,
                    tmp_path / target,
                    dirs_exist_ok=True,
                    ignore=shutil.ignore_patterns("__pycache__"),
                )
            else:
                shutil.copy(ROOT / source, tmp_path / target)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation"],
        cwd=tmp_path,
        check=True,
        capture_output=True,
    )
    names = zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))).namelist()
    assert {
        *(f"farkle_arena/examples/{name}" for name in STARTERS),
        "farkle_workers/runner/tasks.py",
        "farkle_arena/solver/presets/farkle.table",
    } <= set(names)


def test_the_image_runs_a_whole_arena_as_a_plain_user_and_keeps_no_folder():
    options = parsed(*json.loads(re.search(r"^CMD (.*)", DOCKERFILE, re.M)[1]))
    assert (options["host"], options["no_data_dir"]) == ("0.0.0.0", True)
    assert re.findall(r"^USER (.*)", DOCKERFILE, re.M) == ["10001"]


def test_compose_runs_real_commands_with_workers_that_scale_and_a_durable_redis():
    assert (parsed(*SERVICES["scheduler"]["command"]), parsed(*SERVICES["worker"]["command"])) == (
        {},
        {"processes": None, "workers": None},
    )
    assert parsed(*SERVICES["api"]["command"])["host"] == "0.0.0.0"
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["api"]
    assert "--appendonly yes" in " ".join(SERVICES["redis"]["command"])
    assert "--maxmemory ${FARKLE_MAX_MEMORY:-2GB}" in " ".join(SERVICES["redis"]["command"])
    assert SERVICES["redis"]["volumes"] == ["data:/data"]


def test_compose_passes_on_every_setting_and_gives_none_a_value_of_its_own():
    passed = dict.fromkeys(f"FARKLE_{name.upper()}" for name in vars(Settings()))
    for service in ("api", "scheduler", "worker"):
        fixed = dict.fromkeys(["FARKLE_REDIS_URL", "FARKLE_ADMIN_TOKEN", "FARKLE_CA_BUNDLE"])
        assert SERVICES[service]["environment"] | fixed == passed


def test_compose_mounts_the_authorities_where_the_setting_says():
    for service in ("api", "scheduler", "worker"):
        (volume,) = SERVICES[service]["volumes"]
        path = re.fullmatch(r"\$\{FARKLE_CA_BUNDLE:-/dev/null\}:(.*):ro", volume)[1]
        assert SERVICES[service]["environment"]["FARKLE_CA_BUNDLE"] == f"${{FARKLE_CA_BUNDLE:+{path}}}"


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit_and_the_arena_accepts_its_command_and_settings(tmp_path):
    unit = (ROOT / "deploy" / "farkle-arena.service").read_text()
    program, *arguments = re.search(r"^ExecStart=(.*)", unit, re.M)[1].split()
    assert str(parsed(*arguments)["data_dir"]) == "/var/lib/farkle-arena"
    settings = Settings.from_environment(dict(re.findall(r"(FARKLE_\w+)=(\S+)", unit)))
    assert (settings.trusted_proxies, settings.registration) == (1, "admin")
    copy = tmp_path / "farkle-arena.service"
    copy.write_text(unit.replace(program, sys.executable))  # The program must exist.
    checked = subprocess.run(["systemd-analyze", "verify", copy], capture_output=True, text=True)
    assert (checked.returncode, copy.name in checked.stderr) == (0, False), checked.stderr


def pins_for(system, machine, python):
    """Each package's pinned versions on one kind of machine."""
    environment = {
        "sys_platform": system,
        "platform_machine": machine,
        "python_version": python,
        "python_full_version": f"{python}.5",
    }
    pins = defaultdict(list)
    for pin in map(Requirement, (ROOT / "deploy" / "constraints.txt").read_text().splitlines()):
        if not pin.marker or pin.marker.evaluate(environment):
            pins[canonicalize_name(pin.name)] += [one.version for one in pin.specifier]
    return pins


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14"])
@pytest.mark.parametrize("system", ["linux x86_64", "linux aarch64", "darwin x86_64", "darwin arm64"])
def test_every_dependency_has_one_pin_within_its_range(system, python):
    pins = pins_for(*system.split(), python)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for wanted in map(
        Requirement, chain(project["dependencies"], *project["optional-dependencies"].values())
    ):
        (version,) = pins[canonicalize_name(wanted.name)]
        assert version in wanted.specifier


def test_an_intel_mac_gets_the_last_numba_that_has_wheels_for_it():
    assert pins_for("darwin", "x86_64", "3.13")["numba"][0].startswith("0.62.")
