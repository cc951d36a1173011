"""What speaks for a passage, given a query. Its score is the weighted sum."""

from functools import cached_property

import numpy as np

from keep.recall.catalog import Floats, Layout, Mask, Places
from keep.recall.keywords import Keywords
from keep.recall.meaning import Meaning
from keep.recall.query import Reading
from keep.store.passages import Trait

# Roughly the log of the odds that each adds. docs/recall.md says what they mean.
WEIGHTS = {
    "words": 0.3,
    "words nearby": 2.2,
    "words in section": 0.3,
    "identifier": 10.0,
    "meaning": 0.9,
    "meaning nearby": 2.5,
    "meaning in section": 2.5,
    "speaker": 1.5,
    "about the speaker": 0.6,
    "period": 4.4,
    "tells when": 1.4,
    "specific": 0.6,
    "length": 0.3,
    "opening": 0.3,
    "question": -0.6,
    "voice": 0.1,
    "scene": 0.2,
    "recency": 0.1,
}

# "Nearby" is counted in tokens, so it spans a few long messages or many short ones.
REACH = 6
WORDS_FADE = 150
MEANING_FADE = 60
AHEAD = 0.75  # what comes after a passage says less about it than what came before
AFTERMATH_DAYS = 7  # people write of a thing for some days after it


class Signals:
    """One query over the passages that its scope may see."""

    def __init__(
        self,
        layout: Layout,
        visible: Mask,
        reading: Reading,
        keywords: Keywords,
        meaning: Meaning | None,
        in_scene: Mask | None,
    ) -> None:
        self.layout, self.visible, self.reading = layout, visible, reading
        self.keywords, self.meaning, self._in_scene = keywords, meaning, in_scene

    def measure(self, pks: Places) -> dict[str, Floats]:
        """Each signal, before its weight."""
        layout, keywords = self.layout, self.keywords
        around = layout.around(pks, REACH)
        present = self.visible[around]
        sizes = layout.tokens[around].astype(np.float32)
        middles = np.cumsum(sizes, axis=0) - sizes / 2
        distance = np.abs(middles - middles[REACH])
        share = present * np.array([1] * (REACH + 1) + [AHEAD] * REACH, np.float32)[:, None]
        sections, section_of = np.unique(layout.section[pks], return_inverse=True)
        traits, day = layout.traits[pks], layout.day[pks]
        spoke = keywords.spoke(pks)

        measured = {
            "words": keywords.score(pks[None], np.ones((1, 1), np.float32)),
            "words nearby": keywords.score(around, share * np.exp(-distance / WORDS_FADE)),
            "words in section": keywords.in_sections(sections)[section_of],
            "identifier": keywords.identifiers(pks),
            "speaker": spoke,
            "about the speaker": spoke & (traits & Trait.FIRST_PERSON > 0),
            "period": self.in_period(day),
            "tells when": (traits & Trait.TELLS_TIME > 0) & self.reading.asks_when,
            "specific": traits & Trait.SPECIFIC > 0,
            "length": np.log(np.minimum(sizes[REACH], 40) / 40),
            "opening": layout.previous[pks] == 0,
            "question": traits & Trait.ASKS > 0,
            "voice": (traits & Trait.BY_OWNER > 0) * 1.0 - (traits & Trait.BY_ASSISTANT > 0),
            "recency": 30 / (30 + np.abs(self.reading.today.toordinal() - day)),
        }
        if self._in_scene is not None:
            measured["scene"] = self._in_scene[pks]
        if self.meaning:
            rows, row_of = np.unique(self.meaning.rows(around), return_inverse=True)
            lift = self.meaning.lift(rows)[row_of].reshape(around.shape)
            best = np.full(len(sections), -np.inf, np.float32)
            np.maximum.at(best, section_of, lift[REACH])
            measured["meaning"] = lift[REACH]
            measured["meaning nearby"] = _blend(
                lift, share * np.exp(-distance / MEANING_FADE) * np.sqrt(sizes)
            )
            measured["meaning in section"] = best[section_of]
        return {name: np.asarray(values, np.float32) for name, values in measured.items()}

    @cached_property
    def rough(self) -> Floats:
        """A quick score of every passage, without its meaning, by which candidates are picked."""
        keywords, scores = self.keywords, np.zeros(len(self.layout), np.float32)
        for holders, weight in keywords.weighted:
            scores[holders] += WEIGHTS["words nearby"] * weight
        scores[keywords.speeches] += WEIGHTS["speaker"]
        for holders, weight in keywords.exact:
            scores[holders] += WEIGHTS["identifier"] * weight
        if self.reading.period:
            scores += WEIGHTS["period"] * self.in_period(self.layout.day)
        return scores

    def in_period(self, days: Places) -> Floats:
        """1 within the period that the query names, and less in the days after it."""
        if (period := self.reading.period) is None:
            return np.zeros(len(days), np.float32)
        since, length = period.since.toordinal(), (period.until - period.since).days
        first = int(days.min(initial=since, where=days > 0))
        offsets = np.arange(first, max(first, int(days.max(initial=0))) + 1) - since
        years_back = np.maximum(0, -((offsets + 1) // 365.25)) * period.yearly
        offsets = offsets + np.rint(years_back * 365.25)
        after = 0.4 * np.exp(-np.maximum(offsets - length, 0) / AFTERMATH_DAYS)
        by_day = np.where(offsets < length, offsets >= 0, after) * np.where(years_back, 0.8, 1)
        return by_day.astype(np.float32).take(days - first, mode="clip")


def _blend(lift: Floats, weights: Floats) -> Floats:
    """About the lift that the passages would have as one text.

    A sum of unit vectors is shorter than the sum of their lengths, by how little they agree.
    """
    agreement = 0.3
    squared = (1 - agreement) * (weights**2).sum(axis=0) + agreement * weights.sum(axis=0) ** 2
    blended: Floats = (lift * weights).sum(axis=0) / np.sqrt(squared)
    return blended
