"""The figures that both a tournament's standings and a ladder show."""

from typing import Annotated

from farkle_arena.rating.fits import Interval

Skill = Annotated[float | None, "The win rate with the luck taken out."]
ErrorRate = Annotated[float | None, "Win probability given away for each unforced decision."]
ConfidenceInterval = Annotated[Interval | None, "95%, as [low, high]."]
PlaysLikeSolver = Annotated[
    bool | None, "Its error rate is far below that of `max-score`, as a copy's is. False for a house bot."
]
