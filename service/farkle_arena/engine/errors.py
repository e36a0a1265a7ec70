"""The engine's refusals."""


class IllegalMove(ValueError):
    """A well-formed action that the rules forbid. `code` is stable; the message is for people.

    If a legal keep may not be banked or thrown on, `brief` says why in a few words that fit on a button.
    """

    def __init__(self, code: str, message: str, brief: str = "") -> None:
        super().__init__(message)
        self.code, self.brief = code, brief


class ImpossibleThrow(ValueError):
    """Faces that the game's dice cannot show. `field` is `dice` or `sun_die`."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field}: {problem}")
        self.field, self.problem = field, problem


class UnplayableRules(ValueError):
    """Rules under which no game could be played to its end."""


class ImpossibleState(ValueError):
    """A state that contradicts itself or its rules."""
