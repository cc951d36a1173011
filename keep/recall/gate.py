"""Which passages are worth a turn's tokens. A ranking always has a winner, so this judges raw
values, which mean the same in a store of any size."""

from dataclasses import dataclass

import numpy as np

from keep.recall.catalog import Floats, Mask, Places
from keep.recall.query import Purpose
from keep.recall.signals import WEIGHTS, Measured, Signals, has, less_verbatim
from keep.store.passages import Trait

# Evidence is on the scale of `Meaning.closeness`, where 1 is a question beside its answer.
RARE_WORD, RARE_WORD_ALONE = 0.2, 0.35
BY_WORDS_ALONE = 0.9  # for the whole of the query's words, where there is no vector to go by
EVERY_WORD = 0.6  # a name or a term that the model does not know
NAMED = 0.4  # the query names someone who speaks in the notes, or a time
OF_THE_AGENT = 0.25  # is taken from an agent's reply, since it has something on every subject
SLIGHT = 0.3  # and from a line that says little, since it is close to much
ON_TOPIC = {"words", "words nearby", "identifier", "meaning", "answers", "period"}
BESIDE_THE_BEST = 3.0  # the answer is often a line beside the one that names its subject
LEAST = 1.0  # of a passage's score must come from those signals
BEARING = {
    Trait.LASTING: (0.34, np.inf, 4),
    Trait.INSTRUCTS: (0.4, 0.7, 2),
    Trait.PREFERENCE: (0.65, np.inf, 3),
    Trait.INSTRUCTION: (0.5, 0.4, 3),
}
"""How close such a passage must be to a request, and to a question, and how many are taken."""


@dataclass(frozen=True)
class Bar:
    enough_in_notes: float
    enough_in_talk: float
    """The evidence that one passage must have, or nothing is recalled."""
    below_in_notes: float
    below_in_talk: float
    """How far another's score may fall below that one's. Talk spreads an answer more thinly."""
    tokens: int
    tokens_of_notes: int
    """Of those. What answers a question in a log is mostly a few lines."""
    sections_of_notes: int = 5


BARS = {
    Purpose.REQUEST: Bar(0.8, 1.05, 2.0, 3.5, 500, 240),
    Purpose.INQUIRY: Bar(0.66, 0.9, 2.0, 4.5, 550, 320),
    Purpose.QUESTION: Bar(0.55, 0.55, 2.0, 4.5, 1000, 350),
    Purpose.SURVEY: Bar(0.45, 0.45, 3.5, 6.0, 1300, 800, 10),
}
ABOUT_A_SPEAKER = Bar(0.7, 0.7, 3.5, 7.0, 1500, 800, 10)


def bar_for(signals: Signals) -> Bar:
    if signals.keywords.speakers:
        return ABOUT_A_SPEAKER
    return BARS.get(signals.reading.purpose, BARS[Purpose.QUESTION])


def relevant(signals: Signals, pks: Places, measured: Measured, scores: Floats) -> Mask:
    """None, unless one passage is plainly relevant. Then, those that come close to it."""
    bar, traits = bar_for(signals), signals.layout.traits[pks]
    exact = measured["identifier"] + measured["verbatim"]
    allowed = ~has(traits, Trait.DATA) | (exact > 0.5)
    period, today = signals.reading.period, signals.reading.today
    if period and signals.reading.looks_ahead and (period.since - today).days <= 2:
        # An old "tomorrow" is not the one that is asked about.
        allowed &= ~has(traits, Trait.NAMES_A_DAY) | (measured["period"] > 0)
    is_talk = has(traits, Trait.SPOKEN)
    enough = np.where(is_talk, bar.enough_in_talk, bar.enough_in_notes)
    if not (plain := allowed & (_evidence(signals, pks, measured) + exact >= enough)).any():
        return plain
    topical = sum(WEIGHTS[name] * measured[name] for name in measured if name in ON_TOPIC)
    own = less_verbatim(measured, scores)
    best = np.sort(own[plain])[-3:]
    # Nor must a message that only asked about the subject set it for the notes that answer.
    best_note = max(own[~is_talk].max(initial=-np.inf), best[-1] - bar.below_in_notes)
    best_note = min(best_note, best[-1])
    # In talk the best can be far ahead for a mere date or name, so the next two count as well.
    least = np.where(is_talk, best.mean() - bar.below_in_talk, best_note - bar.below_in_notes)
    sections = signals.layout.section[pks]
    least -= BESIDE_THE_BEST * (~is_talk & (sections == sections[plain][scores[plain].argmax()]))
    kept: Mask = allowed & (plain | (topical >= LEAST)) & (scores >= least)
    return kept


def lasting(signals: Signals, among: Mask) -> Places:
    """What the owner has said of themselves that bears on a request, though no word is shared."""
    found: list[Places] = [np.zeros(0, np.intp)]
    if not (signals.meaning and signals.reads_meaning):
        return found[0]
    is_request = signals.reading.purpose in (Purpose.REQUEST, Purpose.INQUIRY)
    for trait, (on_a_request, on_a_question, most) in BEARING.items():
        least = on_a_request if is_request else on_a_question
        if least < np.inf and len(pks := np.flatnonzero(among & has(signals.layout.traits, trait))):
            shared = RARE_WORD * np.minimum(signals.keywords.score(pks), 1)
            closeness = signals.meaning.closeness(pks) + shared
            best = np.argsort(-closeness)[:most]
            found.append(pks[best[closeness[best] >= least]])
    return np.concatenate(found)


def _evidence(signals: Signals, pks: Places, measured: Measured) -> Floats:
    keywords, meaning = signals.keywords, signals.meaning
    nearby = signals.layout.around(pks, 2)
    rare_words = np.minimum(keywords.rare_words(nearby), 2)
    words_alone = not (signals.reads_meaning and signals.reading.latin)
    likeness = BY_WORDS_ALONE * keywords.coverage(nearby) * (measured["words"] > 0)
    likeness += rare_words * (RARE_WORD_ALONE if words_alone else RARE_WORD)
    if meaning and meaning.understood:
        at_least = EVERY_WORD * (keywords.coverage(pks[None]) > 0.99)
        by_vector = np.maximum(meaning.closeness(pks), at_least) + RARE_WORD * rare_words
        # Outside English a vector is a weaker witness, so the words can speak for themselves.
        by_vector = np.maximum(by_vector, likeness * words_alone)
        likeness = np.where(meaning.rows(pks) > 0, by_vector, likeness)
    asks = signals.reading.purpose is not Purpose.REQUEST
    evidence = (
        likeness
        + NAMED * np.maximum(measured["period"] * asks, bool(keywords.speakers))
        - OF_THE_AGENT * measured["by the agent"]
        - SLIGHT * measured["slight"]
    )
    return np.asarray(evidence, np.float32)
