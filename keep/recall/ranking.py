"""One query's scores, which can be sliced in several ways."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from keep.core.model import EVIDENCE_KINDS, Filter, Hit, Scope
from keep.recall import excerpts, gate, recap, repeats, revisions, surroundings
from keep.recall.catalog import Catalog, Floats, Ints, Mask, Places
from keep.recall.excerpts import Scored
from keep.recall.signals import WEIGHTS, Measured, Signals, less_verbatim, weighted
from keep.store import consolidated, notes, passages
from keep.store.database import Database

SEEDS, QUICK_SEEDS = 120, 32
SCAN_SHARE = 0.05  # to pick out more of the passages than this costs as much as to scan them all
BELOW_BEST = 3.5  # twice that for a note that shares a word with the query
RUNNERS_UP = 15
LASTING_FIRST = 6.0  # added to the score of what tells how the owner is, or wants things done
PASSAGES_PER_HIT = 3
SHORT_PASSAGE = 14  # tokens

Nearest = Callable[[Floats, int], Ints | None]
"""The pks of the vectors closest to one, or None where all must be scanned."""
Gate = Callable[[Signals, Places, Measured, Floats], Mask]
"""Which of some passages are relevant, given their signals and their scores."""


@dataclass(frozen=True)
class Ranking:
    db: Database
    catalog: Catalog
    scope: Scope
    signals: Signals | None = None
    nearest: Nearest = lambda vector, count: None
    gated: bool = False
    warning: str | None = None
    """Why only keywords were used, if so."""

    def hits(
        self,
        limit: int,
        where: Filter | None = None,
        *,
        without: Collection[str] = (),
        tokens: int | None = None,
        ungated: bool = False,
        unread: bool = False,
    ) -> list[Hit]:
        """The best excerpts, among the notes that also match `where`.

        `without` names notes whose words the reader has already. With `tokens`, the hits hold
        as much as fits in that many, labels included. `ungated` is for a caller that judges
        relevance by itself. `unread` leaves out what consolidation has read.
        """
        if (signals := self.signals) is None or limit < 1:
            return []
        layout, among = signals.layout, self._among(signals, where)
        known = np.array(passages.of_ids(self.db, self.scope, without) if without else [], int)
        if len(known := known[known < len(layout)]):
            among = among.copy()
            among[known] = False
        if not among.any():
            return []
        gated = self.gated and not ungated
        if signals.reading.purpose in recap.PURPOSES and not len(signals.keywords.verbatim):
            tokens, of_notes = tokens and min(tokens, recap.TOKENS), recap.TOKENS
            sections = limit
            ranked = self._outline(signals, among) if not ungated else []
        else:
            bar = gate.bar_for(signals)
            tokens, of_notes = tokens and min(tokens, bar.tokens), bar.tokens_of_notes
            sections = bar.sections_of_notes
            count = max(limit * PASSAGES_PER_HIT + 20, (tokens or 0) // SHORT_PASSAGE)
            pks = self._candidates(signals, among, max(SEEDS, count), limit)
            lasting = gate.lasting(signals, among) if gated else pks[:0]
            pks = np.union1d(pks, lasting)
            pks = pks[~np.isin(layout.wording[pks], layout.wording[known])]
            ranked = self._ranked(signals, pks, count, gate.relevant if gated else None, lasting)
            if tokens:
                ranked = surroundings.added(self.db, self.scope, signals, among, ranked)
        ranked = revisions.corrected(self.db, self.scope, ranked)
        if unread:
            read = consolidated.read_among(self.db, [scored.passage.pk for scored in ranked])
            ranked = [scored for scored in ranked if scored.passage.pk not in read]
        if gated and tokens:
            ranked = revisions.current(self.db, self.scope, ranked, signals.reading)
            ranked = revisions.with_closed_tasks(self.db, self.scope, ranked)
        chosen = (
            excerpts.packed(ranked, limit, tokens, of_notes, sections)
            if tokens
            else excerpts.adjacent(ranked, limit)
        )
        return self._as_hits(chosen)

    def best(self, count: int, where: Filter | None = None) -> list[Scored]:
        """Single passages as they are ranked, with no gate."""
        if (signals := self.signals) is None or not (among := self._among(signals, where)).any():
            return []
        pks = self._candidates(signals, among, max(SEEDS, count), count)
        return self._ranked(signals, pks, count)

    def bearing(self, limit: int, *kinds: Filter, within: float = BELOW_BEST) -> list[Hit]:
        """The hits among a few notes, of which one is always the nearest, though it be far off.

        So a hit must pass the gate and score `within` so much of the best evidence. One that
        outranks that evidence needs no gate, and a wish that bears on the message needs neither.
        """
        if (signals := self.signals) is None or signals.reading.purpose in recap.PURPOSES:
            return []
        among = np.logical_or.reduce([self._among(signals, where) for where in kinds])
        if not among.any():
            return []

        def passes(signals: Signals, pks: Places, measured: Measured, scores: Floats) -> Mask:
            behind = self.best_evidence - scores
            is_near = behind <= within * (1 + (measured["words"] > 0))
            if is_near.any():
                is_near &= gate.relevant(signals, pks, measured, scores)
            return is_near | (behind < 0) if self.best_evidence else is_near

        lasting = gate.lasting(signals, among)
        pks = np.union1d(self._candidates(signals, among, SEEDS, limit), lasting)
        ranked = self._ranked(signals, pks, limit * PASSAGES_PER_HIT, passes, lasting)
        ranked = revisions.corrected(self.db, self.scope, ranked)
        return self._as_hits(excerpts.adjacent(ranked, limit))

    @cached_property
    def best_evidence(self) -> float:
        """The score of the best passage that passes the gate, or 0. A quick look finds that one."""
        if (signals := self.signals) is None:
            return 0
        if not (among := self._among(signals, Filter(EVIDENCE_KINDS))).any():
            return 0
        pks = self._candidates(signals, among, QUICK_SEEDS, 2)
        measured = signals.measure(pks)
        scores = weighted(measured).sum(axis=0)
        own = less_verbatim(measured, scores)
        return float(own[gate.relevant(signals, pks, measured, scores)].max(initial=0))

    def _among(self, signals: Signals, where: Filter | None) -> Mask:
        if where is None:
            return signals.visible
        return signals.visible & self.catalog.visible(signals.layout, self.scope, where)

    def _as_hits(self, chosen: Sequence[excerpts.Excerpt]) -> list[Hit]:
        pks = {scored.passage.note for excerpt in chosen for scored in excerpt}
        headers = notes.headers(self.db, self.scope, pks) if pks else {}
        whole = (e for e in chosen if all(s.passage.note in headers for s in e))  # or just erased
        return [excerpts.as_hit(found, headers) for found in whole]

    def _candidates(self, signals: Signals, among: Mask, count: int, limit: int) -> Places:
        """The best by a quick score, with their neighbours."""
        if (size := int(np.count_nonzero(among))) <= count * 4:
            return np.flatnonzero(among)
        layout, places = signals.layout, self._shortlist(signals, among, size, count)
        seeds = places[repeats.varied(layout, places, signals.estimate(places), count, limit)]
        # The best of them reach further, since an answer may come some messages later.
        reached = layout.around(seeds, 1), layout.around(seeds[: count // 8], 6)
        pks: Places = np.unique(np.concatenate(reached, axis=None))
        return pks[among[pks]]

    def _shortlist(self, signals: Signals, among: Mask, size: int, count: int) -> Places:
        """Some thousands of passages, picked in as few passes over all of them as can be."""
        meaning = signals.meaning
        if size < len(among) * SCAN_SHARE:
            return np.flatnonzero(among)
        # The approximate index knows no filters, so it serves only those that leave most in.
        wide = meaning and size * 2 >= len(meaning.matrix.rows)
        if meaning and wide and (near := self.nearest(meaning.pointed, count * 2)) is not None:
            listed = np.zeros(len(meaning.matrix.row_of), bool)
            listed[near[near < len(listed) - 1]] = True
            chosen = listed.take(signals.layout.vector, mode="clip")
            chosen[repeats.best(signals.by_words * among, count * 8)] = True
            return np.flatnonzero(chosen & among)
        pks = repeats.best(np.where(among, signals.estimate_of_all, -np.inf), count * 40)
        return pks[among[pks]]

    def _outline(self, signals: Signals, among: Mask) -> list[Scored]:
        pks, scores = recap.outline(signals, among)
        shown = passages.shown(self.db, self.scope, pks.tolist())
        return [
            Scored(*shown[pk], float(score[0]), ["period"], score)
            for pk, score in zip(pks.tolist(), scores[:, None] + WEIGHTS["period"], strict=True)
            if pk in shown
        ]

    def _ranked(
        self,
        signals: Signals,
        pks: Places,
        count: int,
        passes: Gate | None = None,
        lasting: Places | None = None,
    ) -> list[Scored]:
        measured = signals.measure(pks)
        added, is_lasting = weighted(measured), np.isin(pks, [] if lasting is None else lasting)
        kept = passes(signals, pks, measured, added.sum(axis=0)) | is_lasting if passes else None
        added = np.vstack([added, LASTING_FIRST * is_lasting])
        scores = added.sum(axis=0)
        order = np.lexsort((-pks, -scores))
        if kept is not None:
            if not kept.any():
                return []
            # Some that fell short go along, in case one is the later state of one that did not.
            order = np.concatenate([order[kept[order]][:count], order[~kept[order]][:RUNNERS_UP]])
            count += RUNNERS_UP
        elif signals.meaning is None:
            order = order[signals.by_words[pks[order]] > 0]
        firsts = np.unique(signals.layout.wording[pks[order]], return_index=True)[1]
        order = order[np.sort(firsts)][:count]
        shown = passages.shown(self.db, self.scope, pks[order].tolist())
        order = order[np.isin(pks[order], list(shown))]  # some may have just been removed
        found = [shown[pk] for pk in pks[order].tolist()]
        passed = len(found) if kept is None else int(kept[order].sum())
        if not passed:
            return []
        moves = repeats.moves(signals, [item.passage for item in found], scores[order], passed)
        moves["later"][passed:][moves["later"][passed:] == 0] = -np.inf
        names, parts = (
            [*measured, "lasting", *moves],
            np.vstack([added[:, order], *moves.values()]).T,
        )
        ranked = (
            Scored(*item, score, names, row)
            for item, score, row in zip(found, parts.sum(axis=1).tolist(), parts, strict=True)
            if score > -np.inf
        )
        return sorted(ranked, key=lambda scored: -scored.score)
