"""One query's scores, which can be sliced in several ways."""

from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np

from keep.model import Filter, Hit, Scope
from keep.recall import excerpts, gate
from keep.recall.catalog import Catalog, Floats, Mask, Places
from keep.recall.excerpts import Scored
from keep.recall.signals import WEIGHTS, Signals
from keep.store import notes, passages
from keep.store.database import Database

CANDIDATES = 150
PASSAGES_PER_HIT = 4


class Ranking:
    def __init__(
        self,
        db: Database,
        catalog: Catalog,
        scope: Scope,
        signals: Signals | None,
        gated: bool = False,
        warning: str | None = None,
    ) -> None:
        self._db, self._catalog, self._scope = db, catalog, scope
        self._signals, self._gated = signals, gated
        self.warning = warning
        """Why only keywords were used, if so."""

    def hits(
        self,
        limit: int,
        where: Filter | None = None,
        *,
        without: Collection[str] = (),
        tokens: int | None = None,
        ungated: bool = False,
    ) -> list[Hit]:
        """The best excerpts, among the notes that also match `where`.

        `without` names notes whose words the reader has already. With `tokens`, the hits hold
        as much as fits in that many, labels included. `ungated` is for a caller that judges
        relevance by itself.
        """
        if (signals := self._signals) is None or limit < 1:
            return []
        layout, among = signals.layout, signals.visible
        if where:
            among = among & self._catalog.visible(layout, self._scope, where)
        known = np.array(passages.of_ids(self._db, self._scope, without) if without else [], int)
        if len(known := known[known < len(layout)]):
            among = among.copy()
            among[known] = False
        if not among.any():
            return []
        pks = self._candidates(signals, among, max(CANDIDATES, 2 * limit))
        pks = pks[~np.isin(layout.wording[pks], layout.wording[known])]
        ranked = self._ranked(signals, pks, limit * PASSAGES_PER_HIT + 20, ungated)
        chosen = (
            excerpts.packed(ranked, limit, tokens) if tokens else excerpts.adjacent(ranked, limit)
        )
        tags = notes.tags_of(self._db, self._scope, {found[0].passage.note for found in chosen})
        return [excerpts.as_hit(found, tags) for found in chosen]

    def _candidates(self, signals: Signals, among: Mask, count: int) -> Places:
        """The best by a rough score, with their neighbours."""
        places = np.flatnonzero(among)
        if len(places) <= count * 3:
            return places
        rough = (signals.rough + self._nearness)[places]
        seeds = places[_top(rough, count)]
        pks = np.unique(signals.layout.around(seeds, 1))
        return pks[among[pks]]

    @cached_property
    def _nearness(self) -> Floats:
        assert self._signals
        layout, meaning = self._signals.layout, self._signals.meaning
        if meaning is None:
            return np.zeros(len(layout), np.float32)
        weight = WEIGHTS["meaning"] + WEIGHTS["meaning nearby"]
        return weight * meaning.lift().take(meaning.matrix.find(layout.vector))

    def _ranked(self, signals: Signals, pks: Places, count: int, ungated: bool) -> Iterator[Scored]:
        measured = signals.measure(pks)
        weighted = np.array([WEIGHTS[name] * values for name, values in measured.items()])
        scores = weighted.sum(axis=0)
        order = np.lexsort((-pks, -scores))
        if self._gated and not ungated:
            order = order[gate.relevant(signals, pks, measured)[order]]
        elif signals.meaning is None:
            order = order[signals.rough[pks[order]] > 0]
        firsts = np.unique(signals.layout.wording[pks[order]], return_index=True)[1]
        order = order[np.sort(firsts)][:count]
        shown = passages.shown(self._db, self._scope, pks[order].tolist())
        for place in order:
            if found := shown.get(pks[place]):
                parts = zip(measured, weighted[:, place].tolist(), strict=True)
                why = {name: round(value, 3) for name, value in parts if value}
                yield Scored(found, float(scores[place]), why)


def _top(scores: Floats, count: int) -> Places:
    return np.argpartition(-scores, count)[:count]
