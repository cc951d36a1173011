"""What speaks for a passage, given a query. Its score is the weighted sum."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from keep.ingest.terms import SPEAKER
from keep.recall.catalog import Catalog, Floats, Layout, Mask, Places
from keep.recall.matrix import Bytes, Matrix
from keep.recall.query import Reading
from keep.store.passages import Trait

WEIGHTS = {
    "meaning": 2.5,
    "meaning nearby": 1.5,
    "words": 0.5,
    "words nearby": 2.0,
    "words in section": 2.0,
    "identifier": 10.0,
    "speaker": 2.0,
    "period": 3.3,
    "tells when": 1.0,
    "length": 0.3,
    "question": -0.6,
    "voice": 0.15,
    "scene": 0.2,
    "recency": 0.1,
}

REACH = 3
FADE = np.array([0.4, 0.6, 0.8, 1.0, 0.6, 0.4, 0.0], np.float32)[:, None]
"""How much a word counts from each passage around. Answers follow questions, so it leans back."""
AFTERMATH_DAYS = 7  # people write of a thing for some days after it


@dataclass(frozen=True)
class Term:
    holders: Places
    rarity: float


@dataclass(frozen=True)
class Meaning:
    """The query's vector among the store's."""

    matrix: Matrix
    query: Bytes


class Signals:
    """One query over the passages that its scope may see."""

    def __init__(
        self,
        catalog: Catalog,
        layout: Layout,
        visible: Mask,
        reading: Reading,
        meaning: Meaning | None,
        in_scene: Mask | None,
    ) -> None:
        self.layout, self.visible, self.reading, self.meaning = layout, visible, reading, meaning
        self._in_scene = in_scene
        self.total = int(np.count_nonzero(visible))
        holders = {term: catalog.holding(term, visible) for term in reading.terms}
        speakers = {
            term: said
            for term, pks in holders.items()
            if len(pks) and len(said := catalog.holding(SPEAKER + term, visible))
        }
        self._speakers = list(speakers.values())
        self.terms = [Term(pks, _rarity(len(pks), self.total)) for pks in holders.values()]
        self._exact = [
            _common([catalog.holding(term, visible) for term in parts])
            for parts in reading.identifiers[:8]
        ]

    def measure(self, pks: Places) -> dict[str, Floats]:
        """Each signal, before its weight."""
        layout, traits = self.layout, self.layout.traits[pks]
        around = layout.around(pks, REACH)
        found = np.array([_has(term.holders, around, layout) for term in self.terms], np.float32)
        found = found.reshape(len(self.terms), *around.shape)
        shares = self._shares
        closeness = self.closeness(around[REACH - 2 : REACH + 2])
        measured = {
            "meaning": closeness[2],
            "meaning nearby": np.delete(closeness, 2, axis=0).mean(axis=0),
            "words": shares @ found[:, REACH],
            "words nearby": shares @ (found * FADE).max(axis=1),
            "words in section": self._in_sections(pks),
            "identifier": self.identifiers(pks),
            "speaker": _any(self._speakers, pks, layout),
            "period": self._in_period(layout.day[pks]),
            "tells when": (traits & Trait.TELLS_TIME > 0) * self.reading.asks_when,
            "length": np.log(np.minimum(layout.tokens[pks], 60) / 30),
            "question": traits & Trait.ASKS > 0,
            "voice": (traits & Trait.BY_OWNER > 0) * 1.0 - (traits & Trait.BY_ASSISTANT > 0),
            "scene": np.zeros(len(pks)) if self._in_scene is None else self._in_scene[pks],
            "recency": 30 / (30 + np.abs(self.reading.today.toordinal() - layout.day[pks])),
        }
        return {name: np.asarray(values, np.float32) for name, values in measured.items()}

    def closeness(self, pks: Places) -> Floats:
        """0 for a passage that has no vector yet."""
        if self.meaning is None:
            return np.zeros(pks.shape, np.float32)
        matrix = self.meaning.matrix
        rows = matrix.find(self.layout.vector[pks]) * self.visible[pks]
        distinct, places = np.unique(rows, return_inverse=True)
        values = matrix.closeness(matrix.cosines(self.meaning.query, distinct)) * (distinct > 0)
        return values[places].reshape(pks.shape)

    def identifiers(self, pks: Places) -> Floats:
        """Full for an identifier that few passages hold, and little for one that most do."""
        matched = np.zeros(len(pks), np.float32)
        for holders in self._exact:
            rarity = _rarity(len(holders), self.total) / _rarity(1, self.total)
            matched += _has(holders, pks, self.layout) * rarity**2
        return matched

    @cached_property
    def rough(self) -> Floats:
        """A quick score of every passage, without its meaning, by which candidates are picked."""
        scores = np.zeros(len(self.layout), np.float32)
        weight = sum(WEIGHTS[name] for name in ("words", "words nearby", "words in section"))
        for term, share in zip(self.terms, self._shares, strict=True):
            scores[term.holders] += weight * share
        for said in self._speakers:
            scores[said] += WEIGHTS["speaker"] / len(self._speakers)
        for holders in self._exact:
            scores[holders] += WEIGHTS["identifier"]
        if self.reading.period:
            scores += WEIGHTS["period"] * self._in_period(self.layout.day)
        return scores

    @cached_property
    def _shares(self) -> Floats:
        """Each term's part in the query, by rarity."""
        rarities = np.array([term.rarity for term in self.terms], np.float32)
        return rarities / max(float(rarities.sum()), 1e-9)

    def _in_sections(self, pks: Places) -> Floats:
        """BM25, with each section as one document."""
        sections, places = np.unique(self.layout.section[pks], return_inverse=True)
        slots = np.zeros(len(self.layout), np.int32)
        slots[sections] = np.arange(1, len(sections) + 1)
        scores = np.zeros(len(sections), np.float32)
        for term, share in zip(self.terms, self._shares, strict=True):
            counts = np.bincount(
                slots[self.layout.section[term.holders]], minlength=len(scores) + 1
            )
            scores += share * counts[1:] / (counts[1:] + 1.2)
        return scores[places]

    def _in_period(self, days: Places) -> Floats:
        if (period := self.reading.period) is None:
            return np.zeros(len(days), np.float32)
        since, length = period.since.toordinal(), (period.until - period.since).days
        first = int(days.min(initial=since, where=days > 0))
        offsets = np.arange(first, max(first, int(days.max(initial=0))) + 1) - since
        years_back = np.maximum(0, -(offsets // 365.25)) * period.yearly
        offsets = offsets + np.rint(years_back * 365.25)
        after = 0.4 * np.exp(-np.maximum(offsets - length, 0) / AFTERMATH_DAYS)
        by_day = np.where(offsets < length, offsets >= 0, after) * np.where(years_back, 0.8, 1)
        return by_day.astype(np.float32).take(days - first, mode="clip")


def _rarity(holders: int, total: int) -> float:
    """BM25's inverse document frequency. A word that the store lacks counts as its rarest."""
    holders = max(holders, 1)
    return math.log(1 + (max(total, holders) - holders + 0.5) / (holders + 0.5))


def _has(holders: Places, pks: Places, layout: Layout) -> Mask:
    mask = np.zeros(len(layout), bool)
    mask[holders] = True
    return mask[pks]


def _any(groups: list[Places], pks: Places, layout: Layout) -> Mask:
    return _has(np.concatenate([pks[:0], *groups]), pks, layout)


def _common(groups: list[Places]) -> Places:
    common = min(groups, key=len)
    for group in groups:
        common = common[np.isin(common, group)]
    return common
