"""Settings. Each field is the environment variable of its name in capitals, after `FARKLE_`."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from .bots.addresses import BotNetworks
from .engine import PRESETS
from .wire.sizes import read_size
from .wire.values import BadValue, find_word, read_int

_LARGEST = 10**18
_WORDS = {
    "registration": ("open", "admin"),
    "advice": ("open", "admin"),
    "log_level": ("debug", "info", "warning", "error"),
}


class BadSetting(ValueError):
    pass


@dataclass(frozen=True)
class Settings:
    redis_url: str = field(default="redis://localhost:6379/0", repr=False)
    admin_token: str | None = field(default=None, repr=False)
    bot_networks: BotNetworks = field(default_factory=BotNetworks)
    ca_bundle: str | None = None
    registration: str = "open"
    advice: str = "open"
    log_level: str = "info"
    trusted_proxies: int = 0
    bot_wait_seconds: int = 90
    keep_days: int | None = None  # How long what has ended is kept. None keeps it for ever.
    max_body_bytes: int = 1_048_576
    max_nesting: int = 32
    max_number_digits: int = 18
    max_name_length: int = 80
    max_bots_per_owner: int = 200
    max_entrants: int = 128
    max_games_per_tournament: int = 1_000_000
    max_tournaments_per_owner: int = 20
    max_storage_per_owner: int = 200 * 2**20
    max_memory: int | None = None  # Of the Redis that `farkle up` runs. Its default depends on the machine.
    max_writes_per_owner: int = 300
    max_writes_per_address: int = 1200
    ladders: tuple[str, ...] = ("farkle", "five-dice")
    max_ladders_per_owner: int = 20
    max_ladder_entries: int = 1000
    max_ladder_entries_per_owner: int = 50

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "Settings":
        """An empty variable counts as unset, except that an empty list of ladders is none."""
        given: dict[str, Any] = {"ladders": ()} if "FARKLE_LADDERS" in environment else {}
        for setting in fields(cls):
            is_redis = setting.name == "redis_url"
            variable = redis_variable(environment) if is_redis else f"FARKLE_{setting.name.upper()}"
            if text := environment.get(variable, "").strip():
                try:
                    given[setting.name] = _read(setting.name, setting.default, text)
                except ValueError as error:
                    raise BadSetting(f"{variable} {error}.") from None
        return cls(**given)


def redis_variable(environment: Mapping[str, str] = os.environ) -> str:
    """The variable that the Redis URL is read from. Hosting platforms set `REDIS_URL`."""
    is_set = (name for name in ("FARKLE_REDIS_URL", "REDIS_URL") if environment.get(name, "").strip())
    return next(is_set, "FARKLE_REDIS_URL")


def _read(name: str, default: Any, text: str) -> Any:
    if name == "bot_networks":
        return BotNetworks.parse(text)
    if name == "ladders":
        return _read_ladders(text)
    if name in ("max_memory", "max_storage_per_owner"):
        return read_size(text)
    if name in _WORDS:
        if (word := find_word(text, _WORDS[name])) is None:
            raise ValueError(f"is {' or '.join(_WORDS[name])}, not {text!r}")
        return word
    if isinstance(default, int) or name == "keep_days":
        # 0 days is refused, since some people would write it to mean that nothing is ever deleted.
        lowest = 1 if name.startswith("max_") or name == "keep_days" else 0
        try:
            return read_int(text, name, lowest, _LARGEST)
        except BadValue:
            raise ValueError(
                f"is a whole number from {lowest}, such as 1000 or 1,000, not {text!r}"
            ) from None
    if name == "ca_bundle" and not os.path.isfile(text):
        raise ValueError(f"names no file: {text!r}")
    if name == "redis_url":
        from redis.connection import parse_url  # Most commands never need Redis's client.

        try:
            parse_url(text)  # type: ignore[no-untyped-call]
        except ValueError:
            raise ValueError("is a URL such as redis://localhost:6379/0 or unix:///run/redis.sock") from None
    return text


def _read_ladders(text: str) -> tuple[str, ...]:
    """A comma or a semicolon parts two presets, since a name may be typed with a space."""
    if find_word(text, ["none"]):
        return ()
    presets = []
    for typed in filter(None, map(str.strip, re.split("[,;]", text))):
        if (preset := find_word(typed, PRESETS)) is None:
            raise ValueError(f"is any of {', '.join(PRESETS)}, with commas between them, not {typed!r}")
        presets.append(preset)
    return tuple(dict.fromkeys(presets))
