"""Refusals for who is asking. Those for what is stored are in `store.errors`."""

from farkle_arena.store.core.errors import Refusal


class Unidentified(Refusal):
    """It takes a token, and there is none or it is not known."""


class Forbidden(Refusal):
    """The actor is known, and may not do this."""

    def __init__(self, detail: str, code: str = "forbidden") -> None:
        super().__init__(code, detail)
