"""`Fit`, given results in the shapes that the tests' oracles use."""

import numpy as np

from farkle_arena.rating.fits import Fit


def ratings(points):
    """`table_ratings` for games of two, where `points[i][j]` is what i won from j."""
    won = np.array(points, dtype=float)
    first, second = np.triu_indices(len(won), 1)
    shares = np.stack([won[first, second], won[second, first]], axis=1)
    return table_ratings(len(won), np.stack([first, second], axis=1), shares)


def table_ratings(size, tables, points):
    """Ratings of `size` bots, each with its 95% interval. Bot `tables[m][s]` won `points[m][s]`."""
    bots, won = np.asarray(tables, dtype=int).T.copy(), np.asarray(points, dtype=float).T.copy()
    fit = Fit(size, bots, won.sum(axis=0), np.bincount(bots.ravel(), won.ravel(), size))
    return list(fit.rated(range(size)).with_intervals().values())
