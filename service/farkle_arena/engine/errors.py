"""The engine's refusals."""


class IllegalMove(ValueError):
    """A well-formed action that the rules forbid. `code` is stable; the message is for people."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class UnplayableRules(ValueError):
    """Rules under which no game could be played to its end."""


class ImpossibleState(ValueError):
    """A state that contradicts itself or its rules."""
