"""The fields that make a notification a chat message, for Discord and for Slack.

Names are users' text. In a chat they must alert nobody, and must not become links or formatting.
"""

import html
import re
from collections.abc import Callable, Sequence
from typing import Annotated, TypedDict

# Escaping can double a text's length. These limits keep ten names within Discord's 2,000 characters.
_LONGEST_NAME, _LONGEST_REASON = 80, 500
_SUPPRESS_EMBEDS = 4  # One of Discord's message flags.
_ZERO_WIDTH_SPACE = "\u200b"
_STARTS_A_MENTION_OR_LINK = re.compile(r"@|:(?=//)|\.(?=\w+/)")
_DISCORD_MARKUP = re.compile(r"[\\*_~`|\[\]<>]|^[#-]")


class AllowedMentions(TypedDict):
    parse: list[str]


class ChatFields(TypedDict):
    content: Annotated[str, "The message, for Discord."]
    allowed_mentions: AllowedMentions
    flags: int
    text: Annotated[str, "The message, for Slack."]
    mrkdwn: bool
    unfurl_links: bool


def chat_fields(name: str, happened: str, ranks: Sequence[tuple[int, str]], reason: str | None) -> ChatFields:
    """A message such as `Lesson finished: 1. Ann, 2. Bob`. A `reason` is given in place of the ranks."""

    def message(escape: Callable[[str], str]) -> str:
        def plain(text: str, longest: int = _LONGEST_NAME) -> str:
            text = text if len(text) <= longest else f"{text[: longest - 1]}…"
            return escape(_STARTS_A_MENTION_OR_LINK.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", text))

        listed = ", ".join(f"{rank}. {plain(bot)}" for rank, bot in ranks)
        details = plain(reason, _LONGEST_REASON) if reason else listed
        return f"{plain(name)} {happened}: {details}" if details else f"{plain(name)} {happened}."

    return {
        "content": message(lambda text: _DISCORD_MARKUP.sub(r"\\\g<0>", text)),
        "allowed_mentions": {"parse": []},
        "flags": _SUPPRESS_EMBEDS,
        "text": message(lambda text: html.escape(text, quote=False)),  # Slack reserves only &, < and >.
        "mrkdwn": False,
        "unfurl_links": False,
    }
