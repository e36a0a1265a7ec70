"""Importing this module registers the training environment: `gymnasium.make("farkle_arena.gym:Farkle-v0")`.

The package itself cannot register it, because every `import farkle_arena` would then load Gymnasium.
"""

from .lab.training import FarkleEnv

__all__ = ["FarkleEnv"]
