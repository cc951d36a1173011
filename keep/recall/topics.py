"""The digests that bear on a query, each with a value in points of score."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from keep.core.model import EVIDENCE_KINDS, Evidence, Filter, Kind, Note
from keep.core.records import DerivedRecord
from keep.recall.excerpts import Scored
from keep.recall.ranking import Ranking
from keep.store import links, notes

DIGESTS = Filter(frozenset({Kind.DIGEST}))
MOST_PASSAGES = 200
REACH = 8.0  # evidence that ranks further below the best says nothing for a digest
SUPPORT_IN_A_QUESTION, LEAST_SUPPORT = 0.15, 4.0
OF_ITS_TOPIC, OPENS_A_TOPIC, EACH_TOPIC = 3.5, 6.0, 2.5
ORDINARY_DIGESTS = 2  # are counted with each topic, so that one good digest does not make it good
TOPIC_BELOW_BEST = 10.0  # a topic whose best step is further below is about something else
BELOW_BEST_IN_A_COURSE, BELOW_CLOSEST = 22.0, 3.0


def closest(ranking: Ranking) -> list[tuple[Note, float]]:
    """Those that sum up a reply, which is too long to give. Any other line can be given itself."""
    valued = [
        (digest, score + SUPPORT_IN_A_QUESTION * support)
        for digest, score, support in _ranked(ranking)
        if support >= LEAST_SUPPORT and parts_of(digest)[1]
    ]
    return _near_the_best(valued, BELOW_CLOSEST)


def course(ranking: Ranking) -> list[tuple[Note, float]]:
    """The steps of the running topics that are asked about, though a step may share no word.

    The first that a day says of a topic is mostly its news, and the rest follow-ups. A step
    that belongs to several topics is more often a turning point.
    """
    valued = [(digest, score + support) for digest, score, support in _ranked(ranking)]
    valued.sort(key=lambda pair: told_at(pair[0]))
    steps: dict[str, list[tuple[Note, float]]] = defaultdict(list)
    for note, value in valued:
        for topic in _topics(note):
            steps[topic].append((note, value))
    ordinary = [fmean(value for _, value in valued)] * ORDINARY_DIGESTS if valued else []
    worth = {topic: fmean([*(value for _, value in steps[topic]), *ordinary]) for topic in steps}
    opens = {(topic, n.date): n.pk for topic in steps for n, _ in reversed(steps[topic])}

    def lift(note: Note) -> float:
        opening = fmean(opens[topic, note.date] == note.pk for topic in _topics(note))
        best = max(worth[topic] for topic in _topics(note))
        return OF_ITS_TOPIC * best + OPENS_A_TOPIC * opening + EACH_TOPIC * len(_topics(note))

    least = max((value for _, value in valued), default=0) - TOPIC_BELOW_BEST
    asked = {topic for note, value in valued if value >= least for topic in _topics(note)}
    lifted = [(note, value + lift(note)) for note, value in valued if asked & {*_topics(note)}]
    return _near_the_best(lifted, BELOW_BEST_IN_A_COURSE)


def told_at(digest: Note) -> float:
    return DerivedRecord.of(digest).said or digest.created_at


def parts_of(digest: Note) -> tuple[str, str]:
    """What happened, and what the agent replied, if anything."""
    happened, _, reply = digest.text.partition("\n\n")
    return happened, reply


def _ranked(ranking: Ranking) -> list[tuple[Note, float, float]]:
    """Each with its score and its evidence's support, since it leaves out most words of that."""
    if not (best := ranking.best(MOST_PASSAGES, DIGESTS)) or not ranking.hits(1):
        return []
    db, scope = ranking.db, ranking.scope
    scores = {scored.passage.note: scored.score for scored in reversed(best)}
    said = ranking.best(MOST_PASSAGES, Filter(EVIDENCE_KINDS))
    near: dict[str, list[Scored]] = defaultdict(list)
    for scored in said:
        if (lift := scored.score - said[0].score + REACH) > 0:
            near[scored.id].append(scored._replace(score=lift))
    return [
        (note, scores[pk], _support(links.evidence(db, scope, note), near))
        for pk, note in notes.by_pks(db, scope, scores).items()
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
