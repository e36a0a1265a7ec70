"""Compiles the templates once for each user of a machine, since it is a quarter of a start."""

import hashlib
import marshal
from collections.abc import MutableMapping
from functools import cache, partial
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from types import CodeType
from typing import Any

import jinja2
from jinja2 import Environment, PackageLoader, Template

from farkle_arena.solver.cache import CachedFile


class CompiledLoader(PackageLoader):
    """Jinja's own bytecode cache would miss a change to a filter or to an option, such as `autoescape`."""

    def load(
        self, environment: Environment, name: str, globals: MutableMapping[str, Any] | None = None
    ) -> Template:
        return Template.from_code(environment, _compiled(environment)[name], globals or {})


@cache
def _compiled(environment: Environment) -> dict[str, CodeType]:
    compiling = partial(_compiling, environment)
    packed = CachedFile("pages", _fingerprint(Path(__file__).parent)).build(compiling) or compiling()
    codes: dict[str, CodeType] = marshal.loads(packed)
    return codes


def _fingerprint(web: Path) -> str:
    """Of all that the compiled code depends on."""
    digest = hashlib.sha256(MAGIC_NUMBER + jinja2.__version__.encode())
    for path in sorted([*web.glob("*.py"), *web.glob("templates/**/*.html")]):
        digest.update(b"%s\0%s" % (bytes(path), path.read_bytes()))
    return digest.hexdigest()[:16]


def _compiling(environment: Environment) -> memoryview:
    assert environment.loader
    codes = {}
    for name in environment.list_templates():
        source, path, _ = environment.loader.get_source(environment, name)
        codes[name] = environment.compile(source, name, path)
    return memoryview(marshal.dumps(codes))
