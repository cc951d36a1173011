"""Whether anything is relevant at all. A ranking always has a winner, so this judges raw values."""

import numpy as np

from keep.recall.catalog import Floats, Mask, Places
from keep.recall.signals import WEIGHTS, Signals

# Evidence is on the scale of `Meaning.closeness`, where 1 is a question beside its answer.
ENOUGH = 0.7
RARE_WORD = 0.2
BY_WORDS_ALONE = 0.9  # for the whole of the query's words, where there is no vector to go by
EVERY_WORD = 0.6  # a name or a term that the model does not know
PERSONAL = 0.2  # "what did we…" can only be answered from memory
NAMED = 0.4  # the query names someone who speaks in the notes, or a time

ON_TOPIC = {"words", "words nearby", "identifier", "meaning", "meaning nearby", "answers", "period"}
LEAST = 1.5  # of a passage's score must come from those signals
BELOW_BEST = 8.0


def relevant(signals: Signals, pks: Places, measured: dict[str, Floats], scores: Floats) -> Mask:
    """None, unless one passage is plainly relevant. Then, those on its topic."""
    if not (plain := _evidence(signals, pks, measured) >= ENOUGH).any():
        return plain
    topical = sum(WEIGHTS[name] * measured[name] for name in measured if name in ON_TOPIC)
    kept: Mask = (plain | (topical >= LEAST)) & (scores >= scores[plain].max() - BELOW_BEST)
    return kept


def _evidence(signals: Signals, pks: Places, measured: dict[str, Floats]) -> Floats:
    keywords, meaning = signals.keywords, signals.meaning
    nearby = signals.layout.around(pks, 2)
    closeness = BY_WORDS_ALONE * keywords.coverage(nearby) * (measured["words"] > 0)
    if meaning and meaning.understood:
        at_least = EVERY_WORD * (keywords.coverage(pks[None]) > 0.99)
        by_vector = np.maximum(meaning.closeness(pks), at_least)
        closeness = np.where(meaning.rows(pks) > 0, by_vector, closeness)
    named = np.maximum(measured["period"], bool(keywords.speakers))
    evidence = (
        closeness
        + RARE_WORD * np.minimum(keywords.rare_words(nearby), 2)
        + np.maximum(NAMED * named, PERSONAL * signals.reading.personal)
        + measured["identifier"]
        + (measured["period"] >= 1) * signals.reading.only_period
    )
    return np.asarray(evidence, np.float32)
