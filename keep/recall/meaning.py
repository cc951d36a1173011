"""How close passages are to a query, on one scale for every embedding model."""

import numpy as np

from keep.recall.catalog import Floats, Ints, Layout, Mask, Places
from keep.recall.embedding import quantised
from keep.recall.matrix import Matrix

SAMPLE = 200
COMMONPLACE = 0.5


class Meaning:
    """A query's vector among those of the passages that its scope may see.

    Part of the `usual` passages' mean is taken from the query. Otherwise "Ann: thanks!" would be
    close to every question about Ann, and any bland line close to every question.
    """

    def __init__(
        self, matrix: Matrix, layout: Layout, visible: Mask, query: Floats, usual: Places
    ) -> None:
        self.matrix, self._layout, self._visible = matrix, layout, visible
        sample = self.rows(usual[:: len(usual) // SAMPLE + 1])
        mean = matrix.units(sample).sum(axis=0) / max(1, np.count_nonzero(sample))
        self.pointed: Floats = query - COMMONPLACE * mean
        self._plain = quantised(query)
        self._pointed = quantised(self.pointed)
        self._length = float(np.linalg.norm(self.pointed))
        self._ordinary = float(mean @ self.pointed)

    def rows(self, pks: Places) -> Ints:
        return self.matrix.find(self._layout.vector[pks]) * self._visible[pks]

    def lift(self, rows: Ints | None = None) -> Floats:
        """How much closer than an ordinary passage, for some rows or all. 0 with no vector."""
        products = self.matrix.cosines(self._pointed, rows) * self._length
        lift = (products - self._ordinary) / self.matrix.span
        lift[0 if rows is None else rows == 0] = 0
        return lift

    def closeness(self, pks: Places) -> Floats:
        """The raw likeness, which the rest of the store does not move."""
        rows = self.rows(pks)
        return self.matrix.closeness(self.matrix.cosines(self._plain, rows)) * (rows > 0)
