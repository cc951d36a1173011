"""Which passages hold a query's words, its identifiers, and the speakers that it names."""

import math

import numpy as np

from keep.ingest.terms import SPEAKER
from keep.recall.catalog import Catalog, Floats, Layout, Mask, Places
from keep.recall.query import Reading


class Keywords:
    """Rarity is judged among the visible passages alone, so no score hints at the others."""

    def __init__(self, catalog: Catalog, layout: Layout, visible: Mask, reading: Reading) -> None:
        self._layout = layout
        self.total = int(np.count_nonzero(visible))
        holders = {term: catalog.holding(term, visible) for term in reading.terms}
        known = [pks for pks in holders.values() if len(pks)]
        rarities = [self._rarity(len(pks)) for pks in known]
        length = math.hypot(*rarities)
        self.weighted = [(pks, r / length) for pks, r in zip(known, rarities, strict=True)]
        """Each term's holders and weight. The weights make a unit vector."""
        self._held = [self._mask(pks) for pks in known]
        unknown = (len(holders) - len(known)) * self._rarity(1)
        self._shares = [rarity / (sum(rarities) + unknown) for rarity in rarities]

        said = [catalog.holding(SPEAKER + term, visible) for term in holders if len(holders[term])]
        self.speeches: Places = np.concatenate([np.zeros(0, np.intp), *said])

        matches = [
            _common([catalog.holding(term, visible) for term in parts])
            for parts in reading.identifiers
        ]
        self.exact = [(pks, (self._rarity(len(pks)) / self._rarity(1)) ** 2) for pks in matches]
        """Each identifier's holders, and a weight that falls from 1 the more there are."""

    def score(self, around: Places, fade: Floats) -> Floats:
        """Each term counts once, from the best placed of the passages in a column."""
        return self._sum([weight for _, weight in self.weighted], around, fade)

    def coverage(self, around: Places, fade: Floats) -> Floats:
        """The share of the query that a column holds. Words that the store lacks count against it."""
        return self._sum(self._shares, around, fade)

    def in_sections(self, sections: Places) -> Floats:
        """BM25, with each section as one document."""
        slots = np.zeros(len(self._layout), np.int32)
        slots[sections] = np.arange(1, len(sections) + 1)
        scores = np.zeros(len(sections), np.float32)
        for holders, weight in self.weighted:
            counts = np.bincount(slots[self._layout.section[holders]], minlength=len(scores) + 1)
            scores += weight * counts[1:] / (counts[1:] + 1.2)
        return scores

    def identifiers(self, pks: Places) -> Floats:
        matched = np.zeros(len(pks), np.float32)
        for holders, weight in self.exact:
            matched += weight * self._mask(holders)[pks]
        return matched

    def spoke(self, pks: Places) -> Mask:
        return self._mask(self.speeches)[pks]

    def _sum(self, weights: list[float], around: Places, fade: Floats) -> Floats:
        scores = np.zeros(around.shape[1], np.float32)
        for held, weight in zip(self._held, weights, strict=True):
            scores += weight * (held[around] * fade).max(axis=0)
        return scores

    def _rarity(self, holders: int) -> float:
        """BM25's inverse document frequency, as if a tiny store had some more passages."""
        return math.log(1 + (self.total + 10 - holders + 0.5) / (max(holders, 1) + 0.5))

    def _mask(self, pks: Places) -> Mask:
        mask = np.zeros(len(self._layout), bool)
        mask[pks] = True
        return mask


def _common(groups: list[Places]) -> Places:
    common = min(groups, key=len)
    for group in groups:
        common = common[np.isin(common, group)]
    return common
