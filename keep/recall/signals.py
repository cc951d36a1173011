"""What speaks for a passage, given a query. Its score is the weighted sum."""

from functools import cached_property

import numpy as np

from keep.recall.catalog import Floats, Layout, Mask, Places
from keep.recall.keywords import Keywords
from keep.recall.meaning import Meaning
from keep.recall.query import ParsedQuery
from keep.store.passages import Trait

# Roughly the log of the odds that each adds. docs/recall.md says what they mean.
WEIGHTS = {
    "words": 0.3,
    "words nearby": 2.8,
    "identifier": 10.0,
    "verbatim": 20.0,
    "meaning": 3.4,
    "meaning in section": 1.8,
    "meaning nearby": 2.0,
    "answers": 1.0,
    "speaker": 1.6,
    "period": 4.6,
    "tells when": 1.5,
    "specific": 0.55,
    "length": 0.25,
    "question": -0.15,
    "first person": 0.9,
    "by the owner": 0.3,
    "by the agent": -4.5,
    "slight": -2.5,
    "wordy": -1.0,
    "code": -0.9,
    "data": -4.0,
    "scene": 0.2,
    "recency": 0.1,
    "latest": 1.5,
}
ALL_MEANING = WEIGHTS["meaning"] + WEIGHTS["meaning in section"]
WORDS_ALONE, NEARBY_ALONE = 2, 2  # how much more words count where there is no meaning to go by
FOREIGN_MEANING = 0.25  # what is left of meaning where the embedder cannot read the query

# "Nearby" is counted in tokens, so it spans a few long messages or many short ones.
REACH, BURST = 12, 3
WORDS_FADE = 180
AHEAD = 0.75  # what comes after a passage says less about it than what came before
IN_PROSE = 0.6  # the bullets of a list say less about each other than the messages of a chat
OWN_IN_PROSE = 5  # so their own words count for more
AFTERMATH_DAYS = 7  # people write of a thing for some days after it
SHORT_REMARK, SHORT_QUESTION = 8, 20  # tokens
CARRIED = 0.6  # the most lift that a passage takes from the best of its conversation
BEST_TOKENS = 40  # a shorter passage says less, and a longer one takes the room of others

Measured = dict[str, Floats]
"""By its name, each signal for some passages."""


class Signals:
    """One query over the passages that its scope may see."""

    def __init__(
        self,
        layout: Layout,
        visible: Mask,
        reading: ParsedQuery,
        keywords: Keywords,
        meaning: Meaning | None,
        in_scene: Mask | None,
    ) -> None:
        self.layout, self.visible, self.reading = layout, visible, reading
        self.keywords, self.meaning, self._in_scene = keywords, meaning, in_scene
        self.reads_meaning = bool(meaning and meaning.understood)
        self._trust = 1.0 if self.reads_meaning else FOREIGN_MEANING

    def measure(self, pks: Places) -> Measured:
        """Each signal, before its weight."""
        layout, keywords = self.layout, self.keywords
        traits, day = layout.traits[pks], layout.day[pks]
        around = layout.around(pks, REACH)
        sizes = layout.tokens[around].astype(np.float32)
        middles = np.cumsum(sizes, axis=0) - sizes / 2
        distance = np.abs(middles - middles[REACH])
        share = self.visible[around] * np.where(traits & Trait.SPOKEN, 1, np.float32(IN_PROSE))
        share *= ~has(layout.traits[around], Trait.PROCESS)
        share[REACH], share[REACH + 1 :] = 1, share[REACH + 1 :] * AHEAD
        before = around[REACH - 1]
        follows_question = self.visible[before] & has(layout.traits[before], Trait.ASKS)
        spoke, tells_time = keywords.spoke(pks), has(traits, Trait.TELLS_TIME)

        reply, dated = has(traits, Trait.BY_ASSISTANT), ~has(traits, Trait.UNDATED)
        measured = {
            "words": keywords.score(pks) * np.where(has(traits, Trait.SPOKEN), 1, OWN_IN_PROSE),
            "words nearby": keywords.nearby(around, share * np.exp(-distance / WORDS_FADE)),
            "identifier": keywords.identifiers(pks),
            "answers": follows_question * keywords.score(before),
            "speaker": spoke,
            "verbatim": np.isin(pks, keywords.verbatim),
            "period": np.maximum(dated * self.in_period(day), keywords.name_the_date(pks)),
            "tells when": tells_time & self.reading.asks_when,
            "specific": has(traits, Trait.SPECIFIC) + 0.4 * tells_time,
            "length": -np.abs(np.log(sizes[REACH] / BEST_TOKENS)),
            "question": has(traits, Trait.ASKS),
            "first person": has(traits, Trait.SPOKEN) & has(traits, Trait.FIRST_PERSON) & ~reply,
            "by the owner": has(traits, Trait.BY_OWNER) * (not self.reading.asks_of_agent),
            "by the agent": reply * (not self.reading.asks_of_agent),
            "slight": _is_slight(traits, sizes[REACH]),
            "wordy": np.maximum(0, np.log(sizes[REACH] / BEST_TOKENS)) * ~has(traits, Trait.SPOKEN),
            "code": has(traits, Trait.CODE),
            "data": has(traits, Trait.DATA),
            "recency": 30 / (30 + np.abs(self.reading.today.toordinal() - day)),
            "latest": self.reading.asks_what_holds * self._lateness(day),
        }
        if not self.reads_meaning:
            measured["words"] *= WORDS_ALONE
            measured["words nearby"] *= NEARBY_ALONE
        if self._in_scene is not None:
            measured["scene"] = self._in_scene[pks]
        if self.meaning:
            lifts = self._trust * self.meaning.lift(around[REACH - BURST : REACH + 1])
            lift, earlier = lifts[-1], lifts[-2]
            sections, section_of = np.unique(layout.section[pks], return_inverse=True)
            best = np.full(len(sections), -np.inf, np.float32)
            np.maximum.at(best, section_of, lift)
            measured["meaning"] = lift
            # A chat keeps to its subject. The bullets under one heading often do not.
            is_talk = has(traits, Trait.SPOKEN)
            measured["meaning in section"] = np.minimum(best[section_of], lift + CARRIED * is_talk)
            # In a burst of short lines, those before say what this one is about.
            led_by = np.maximum(0, lifts[:-1].max(axis=0) - lift)
            measured["meaning nearby"] = led_by * (is_talk & (sizes[REACH] < SHORT_QUESTION))
            measured["answers"] += follows_question * earlier / 2
        return {name: np.asarray(values, np.float32) for name, values in measured.items()}

    def estimate(self, pks: Places) -> Floats:
        """A quick score, by which candidates are picked."""
        lift = self.meaning.lift(pks) if self.meaning else 0
        return self.by_words[pks] + self._by_voice(pks) + ALL_MEANING * self._trust * lift

    @cached_property
    def estimate_of_all(self) -> Floats:
        lift = self.meaning.lift_all() if self.meaning else 0
        return self.by_words + self._by_voice(slice(None)) + ALL_MEANING * self._trust * lift

    def _lateness(self, days: Places) -> Floats:
        """From 0 for the earliest of these days to 1 for the last."""
        distinct, position = np.unique(days, return_inverse=True)
        return (position / max(1, len(distinct) - 1)).astype(np.float32)

    def _by_voice(self, pks: Places | slice) -> Floats:
        """So that long replies and data files do not take all the candidates' places."""
        lesser = Trait.DATA if self.reading.asks_of_agent else Trait.DATA | Trait.BY_ASSISTANT
        penalty = np.float32(WEIGHTS["by the agent"] - WEIGHTS["by the owner"])
        scores: Floats = has(self.layout.traits[pks], lesser) * penalty
        return scores

    @cached_property
    def by_words(self) -> Floats:
        """The part of the quick score that needs no vectors, for every passage."""
        keywords, scores = self.keywords, np.zeros(len(self.layout), np.float32)
        for holders, weight in keywords.weighted:
            scores[holders] += WEIGHTS["words nearby"] * weight
        scores[keywords.speeches] += WEIGHTS["speaker"]
        for holders, weight in keywords.exact:
            scores[holders] += WEIGHTS["identifier"] * weight
        scores[keywords.verbatim] += WEIGHTS["verbatim"]
        if self.reading.period:
            in_period = self.in_period(self.layout.day)
            in_period[keywords.dated] = 1
            scores += WEIGHTS["period"] * in_period
        return scores

    def in_period(self, days: Places) -> Floats:
        """1 within the period that the query names, and less in the days after it."""
        if (period := self.reading.period) is None or self.reading.looks_ahead:
            return np.zeros(len(days), np.float32)
        since, length = period.since.toordinal(), (period.until - period.since).days
        first = int(days.min(initial=since, where=days > 0))
        offsets = np.arange(first, max(first, int(days.max(initial=0))) + 1) - since
        years_back = np.maximum(0, -((offsets + 1) // 365.25)) * period.yearly
        offsets = offsets + np.rint(years_back * 365.25)
        after = 0.4 * np.exp(-np.maximum(offsets - length, 0) / AFTERMATH_DAYS)
        by_day = np.where(offsets < length, offsets >= 0, after) * np.where(years_back, 0.8, 1)
        within: Floats = by_day.astype(np.float32).take(days - first, mode="clip")
        return within


def weighted(measured: Measured) -> Floats:
    """A row for each signal, with what it adds to the scores."""
    return np.array([WEIGHTS[name] * values for name, values in measured.items()])


def less_verbatim(measured: Measured, scores: Floats) -> Floats:
    """An earlier copy of the message itself must not set the bar for the rest."""
    return scores - WEIGHTS["verbatim"] * measured["verbatim"]


def has(traits: Places, trait: Trait) -> Mask:
    return traits & trait.value > 0


def _is_slight(traits: Places, tokens: Floats) -> Mask:
    """A line such as "What was the error?" is close to every question about an error, and answers
    none."""
    tells = has(traits, Trait.LASTING | Trait.INSTRUCTS | Trait.SPECIFIC | Trait.TELLS_TIME)
    is_sent, is_written = has(traits, Trait.SENT), ~has(traits, Trait.SPOKEN)
    remark = (tokens < SHORT_REMARK) & ~tells & is_sent
    question = (tokens < SHORT_QUESTION) & has(traits, Trait.ASKS) & (is_sent | is_written)
    return remark | question | has(traits, Trait.PROCESS | Trait.LEADS_IN)
