"""What can be checked of the Dockerfile, the compose file and the pins without a Docker engine."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

import click
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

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
        "farkle_cli/example_bot.py",
        "farkle_workers/jobs.py",
        "farkle_arena/solver/presets/farkle.table",
    } <= set(names)


def test_the_image_serves_as_a_plain_user_with_a_health_check():
    options = parsed(*json.loads(re.search(r"^CMD (.*)", DOCKERFILE, re.M)[1]))
    assert options["host"] == "0.0.0.0"
    assert f":{options['port']}/healthz" in DOCKERFILE.partition("HEALTHCHECK")[2]
    assert re.findall(r"^USER (.*)", DOCKERFILE, re.M) == ["10001"]


def test_compose_runs_real_commands_with_workers_that_scale_and_a_durable_redis():
    assert (parsed(*SERVICES["scheduler"]["command"]), parsed(*SERVICES["worker"]["command"])) == (
        {},
        {"processes": 16},
    )
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["api"]
    assert "--appendonly yes" in " ".join(SERVICES["redis"]["command"])
    assert SERVICES["redis"]["volumes"] == ["data:/data"]


def test_every_dependency_is_pinned_within_its_range():
    pins = [line.split("==") for line in (ROOT / "deploy" / "constraints.txt").read_text().splitlines()]
    versions = {canonicalize_name(name): version for name, version in pins}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"]["test"]):
        assert versions[canonicalize_name(wanted.name)] in wanted.specifier
