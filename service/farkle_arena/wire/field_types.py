"""Types that the fields of several JSON objects share.

In a type that the API sends, the text beside a field is its description in the spec.
"""

from typing import Annotated

from annotated_types import Ge, Le, Len

from farkle_arena.engine import COSMIC, MAX_DICE, SUN

Face = Annotated[int, Ge(SUN), Le(max(COSMIC.faces))]  # Cosmic dice have a 10, and 0 for the sun.
Faces = Annotated[tuple[Face, ...], Len(0, MAX_DICE)]
DiceLeft = Annotated[int, "What the next throw would use: all the dice after hot dice."]
Flash = Annotated[int | None, "With cosmic dice, the face that the next throw must clear."]
