"""The field that asks for a notification."""

from .bots import UrlField


def notify_url_field() -> UrlField:
    return UrlField(
        load_default=None,
        about="Where the end is posted, such as a Discord or Slack webhook. It is not public.",
    )
