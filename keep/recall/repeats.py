"""Passages that say the same: a repeat takes no place, and a later word goes first."""

import re

import numpy as np

from keep.ingest.terms import fold, tokens
from keep.recall.catalog import Floats, Layout, Mask, Places
from keep.recall.excerpts import Scored
from keep.recall.signals import Signals
from keep.store.passages import Trait

COMPARED = 40  # the best passages, with which each of the others is compared
REVISED = 5  # the best passages, for which a later word is looked for
# Likeness of meaning, from 0 to 1.
RESTATED, SAME_CLAIM, SAME_SUBJECT = 0.88, 0.72, 0.3
SAID_AGAIN = 0.8  # is taken from the score for each better passage that says nearly the same
WITHIN = 5.0  # a later passage that scores further below is about something else

_QUALIFIES = re.compile(r"\b(?:not?|never|if|unless|except|until|\w+n['’]t)\b|[不没别]|ない|ません")


def best(scores: Floats, count: int) -> Places:
    """The positions of the highest, in no order."""
    return np.argpartition(scores, max(0, len(scores) - count))[-count:]


def varied(layout: Layout, pks: Places, scores: Floats, count: int, most_alike: int) -> Places:
    """The positions of the best, best first, so that no much repeated line crowds out the rest.

    Of lines that differ only in their numbers, the best `most_alike` are taken, and the latest.
    """
    scores, chosen = scores.copy(), np.zeros(0, np.intp)
    for _ in range(4):
        pool = best(scores, count * 4)
        pool = pool[np.lexsort((-pks[pool], -scores[pool]))]
        pool = pool[np.isfinite(scores[pool])]
        pool = pool[_nth(layout.wording[pks[pool]]) < 2]
        patterns = layout.pattern[pks[pool]]
        wanted = _nth(patterns) < most_alike
        newest_first = np.lexsort((-pks[pool], -layout.day[pks[pool]]))
        wanted[newest_first[_nth(patterns[newest_first]) == 0]] = True
        chosen = np.concatenate([chosen, pool[wanted]])[:count]
        if len(chosen) >= count // 2:
            break
        scores[np.isin(layout.pattern[pks], patterns, kind="sort")] = -np.inf
    return chosen


def settled(signals: Signals, ranked: list[Scored]) -> list[Scored]:
    """The final order. Each move is noted in the passage's `why`."""
    if len(ranked) < 2:
        return ranked
    pks = np.array([scored.passage.pk for scored in ranked])
    patterns = signals.layout.pattern[pks]
    likeness = (patterns[:COMPARED, None] == patterns).astype(np.float32)
    if signals.meaning and signals.meaning.understood:
        likeness = np.maximum(likeness, signals.meaning.likeness(pks[:COMPARED], pks))
    scores = np.array([scored.score for scored in ranked])

    spent = set()
    for position in np.flatnonzero((echoes := np.triu(likeness >= RESTATED, 1)).any(axis=0)):
        better = np.flatnonzero(echoes[:, position])
        if any(_adds_nothing(ranked[position], ranked[i]) for i in better[:2]):
            spent.add(position)
        ranked[position].why["said again"] = round(-SAID_AGAIN * len(better), 3)

    # A question about a named time wants what was true then.
    for position in range(0 if signals.reading.period else min(REVISED, len(ranked))):
        revises = _revises(signals, pks, position, likeness[position])
        revises &= scores > scores[position] - WITHIN
        if rivals := [ranked[i] for i in np.flatnonzero(revises) if i not in spent]:
            latest = max(rivals, key=lambda rival: (rival.passage.day, rival.passage.pk))
            if (lead := ranked[position].score - latest.score) >= 0:
                latest.why["later"] = round(latest.why.get("later", 0) + lead + 0.01, 3)
    kept = [scored for position, scored in enumerate(ranked) if position not in spent]
    return sorted(kept, key=lambda scored: -scored.score)


def _revises(signals: Signals, pks: Places, position: int, likeness: Floats) -> Mask:
    """Which passages come after one, and change it or claim the same with other details."""
    layout, keywords, pk = signals.layout, signals.keywords, pks[position]
    traits, day = layout.traits[pks], layout.day[pks]
    says_so = traits & Trait.REVISES.value > 0
    later = (day > day[position]) | (day == day[position]) & (pks > pk) & says_so
    held, spoke = keywords.held(pks), keywords.spoke(pks)
    asked = held[:, position]
    same_words = asked.any() & held[asked].all(axis=0)
    same_subject = (likeness >= SAME_SUBJECT) | (
        not (signals.meaning and signals.meaning.understood)
    )
    # An agent's guess never overrules what it was told.
    guess = traits & Trait.BY_ASSISTANT.value > 0
    counts = (traits & Trait.ASKS.value == 0) & (~guess | guess[position])
    exact = keywords.identifiers(pks)
    counts &= (spoke == spoke[position]) & (exact >= exact[position])
    revises: Mask = (
        later & counts & ((likeness >= SAME_CLAIM) | says_so & same_words & same_subject)
    )
    return revises


def _adds_nothing(scored: Scored, better: Scored) -> bool:
    """All its words stand in the better one, in order, and none there takes them back."""
    one, other = scored.passage, better.passage
    rest = iter(tokens(other.text))
    return (
        all(word in rest for word in tokens(one.text))
        and _QUALIFIES.findall(fold(one.text)) == _QUALIFIES.findall(fold(other.text))
        and (one.speaker, one.traits & Trait.REVISES)
        == (other.speaker, other.traits & Trait.REVISES)
    )


def _nth(keys: Places) -> Places:
    """For each key, how many equal ones come before it."""
    order = np.argsort(keys, kind="stable")
    counts = np.empty(len(keys), np.intp)
    counts[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return counts
