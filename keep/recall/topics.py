"""The digests that bear on a query, each with a value in points of score."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from statistics import fmean
from typing import NamedTuple

from keep.core.model import EVIDENCE_KINDS, Evidence, Filter, Kind, Note
from keep.core.records import DerivedRecord
from keep.recall.excerpts import Scored
from keep.recall.ranking import Ranking
from keep.store import links, notes

DIGESTS = Filter(frozenset({Kind.DIGEST}))
MOST_PASSAGES = 200
REACH = 8.0  # evidence that ranks further below the best says nothing for a digest
SUPPORT_IN_A_QUESTION, LEAST_SUPPORT = 0.15, 4.0
BY_WORDS = 1.0
ORDINARY_DIGESTS = 2  # are counted with each topic, so that one good digest does not make it good
TOPIC_BELOW_BEST = 10.0  # a topic whose best step is further below is about something else
BELOW_BEST_IN_A_COURSE, BELOW_CLOSEST = 9.0, 3.0


class _Ranked(NamedTuple):
    digest: Note
    score: float
    words: float
    """The part of its score that the query's words give."""
    support: float
    """By how its evidence ranks, since it leaves out most words of that."""

    @property
    def total(self) -> float:
        return self.score + self.support


def closest(ranking: Ranking) -> list[tuple[Note, float]]:
    """Those that sum up a reply, which is too long to give. Any other line can be given itself."""
    valued = [
        (digest, score + SUPPORT_IN_A_QUESTION * support)
        for digest, score, _, support in _ranked(ranking)
        if support >= LEAST_SUPPORT
    ]
    return [pair for pair in _near_the_best(valued, BELOW_CLOSEST) if parts_of(pair[0])[1]]


def course(ranking: Ranking) -> list[tuple[Note, float]]:
    """The steps of the running topics that are asked about, though a step may share no word.

    A topic's first steps say most about it, and each day's best go before another day's lesser.
    """
    ranked = sorted(_ranked(ranking), key=lambda step: told_at(step.digest))
    topics: dict[str, list[_Ranked]] = defaultdict(list)
    for step in ranked:
        for topic in _topics(step.digest):
            topics[topic].append(step)
    least = max((step.total for step in ranked), default=0) - TOPIC_BELOW_BEST
    ordinary = [fmean(step.total for step in ranked)] * ORDINARY_DIGESTS if ranked else []
    worth = {
        topic: fmean([*(step.total for step in steps), *ordinary])
        for topic, steps in topics.items()
        if any(step.total >= least for step in steps)
    }
    place = {(topic, s.digest.pk): n for topic in topics for n, s in enumerate(topics[topic])}
    valued, better_that_day = [], Counter[date]()
    for step in sorted(ranked, key=lambda step: -step.total):
        digest, own = step.digest, _topics(step.digest)
        if asked := [worth[topic] for topic in own if topic in worth]:
            later = math.log1p(min(place[topic, digest.pk] for topic in own))
            lesser = math.log1p(better_that_day[digest.date])
            valued.append((digest, max(asked) + BY_WORDS * step.words - later - lesser))
        better_that_day[digest.date] += 1
    return _near_the_best(valued, BELOW_BEST_IN_A_COURSE)


def told_at(digest: Note) -> float:
    return DerivedRecord.of(digest).said or digest.created_at


def parts_of(digest: Note) -> tuple[str, str]:
    """What happened, and what the agent replied, if anything."""
    happened, _, reply = digest.text.partition("\n\n")
    return happened, reply


def _ranked(ranking: Ranking) -> list[_Ranked]:
    if not (best := ranking.best(MOST_PASSAGES, DIGESTS)) or not ranking.hits(1):
        return []
    db, scope = ranking.db, ranking.scope
    own = {scored.passage.note: scored for scored in reversed(best)}
    said = ranking.best(MOST_PASSAGES, Filter(EVIDENCE_KINDS))
    near: dict[str, list[Scored]] = defaultdict(list)
    for scored in said:
        if (lift := scored.score - said[0].score + REACH) > 0:
            near[scored.id].append(scored._replace(score=lift))
    return [
        _Ranked(
            note,
            own[pk].score,
            float(own[pk].parts[own[pk].signals.index("words nearby")]),
            _support(links.evidence(db, scope, note), near),
        )
        for pk, note in notes.by_pks(db, scope, own).items()
    ]


def _support(cited: Sequence[Evidence], near: dict[str, list[Scored]]) -> float:
    """What the two best of the cited places add."""
    lifts = (
        max((s.score for s in near.get(place.id, ()) if place.overlaps(*_span(s))), default=0)
        for place in cited
    )
    first, second = heapq.nlargest(2, [*lifts, 0, 0])
    return first + second / 2


def _span(scored: Scored) -> tuple[str, int, int]:
    return scored.id, scored.passage.first_line, scored.passage.last_line


def _near_the_best(valued: list[tuple[Note, float]], reach: float) -> list[tuple[Note, float]]:
    """One can be far ahead for a mere name, so the next two count as well."""
    best = heapq.nlargest(3, (value for _, value in valued))
    return [(note, value) for note, value in valued if value >= fmean(best) - reach]


def _topics(digest: Note) -> list[str]:
    return digest.tags.get("topic") or [digest.id]
