"""The ways in which the arena says no. None of them knows of HTTP."""


class Refusal(Exception):
    """Something that was asked for and not done. `code` is stable; `detail` names the cause and the mend."""

    def __init__(self, code: str, detail: str, retry_after: int | None = None) -> None:
        super().__init__(detail)
        self.code, self.detail, self.retry_after = code, detail, retry_after


class NotFound(Refusal):
    """There is no such thing. `look_at` says where those that exist are listed."""

    def __init__(self, thing: str, look_at: str) -> None:
        super().__init__("not_found", f"There is no such {thing}. See {look_at}.")


class Conflict(Refusal):
    """The request is sound, but what is stored does not allow it now."""


class OverLimit(Refusal):
    """The request asks for more than this arena allows."""


class TooOften(Refusal):
    """The caller is over a rate, and may try again after `retry_after` seconds."""


class Unavailable(Refusal):
    """The arena cannot do it for now, and may after `retry_after` seconds."""
