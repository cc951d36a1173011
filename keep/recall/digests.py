"""The digests that bear on a query, each with a value in points of score."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from keep.core.model import EVIDENCE_KINDS, Evidence, Filter, Kind, Note
from keep.recall.excerpts import Scored
from keep.recall.ranking import Ranking
from keep.store import links, notes

DIGESTS = Filter(frozenset({Kind.DIGEST}))
MOST_PASSAGES = 200
REACH = 8.0  # evidence that ranks further below the best says nothing for a digest
SUPPORT_IN_A_QUESTION, LEAST_SUPPORT, BELOW_CLOSEST = 0.15, 4.0, 3.0

Valued = list[tuple[Note, float]]


class RankedDigest(NamedTuple):
    digest: Note
    score: float
    support: float
    """By how its evidence ranks, since it leaves out most words of that."""
    terms: set[str]
    """Those of its text and its labels."""

    @property
    def total(self) -> float:
        return self.score + self.support


def ranked(ranking: Ranking) -> list[RankedDigest]:
    """None, if nothing in memory is relevant."""
    best = ranking.best(MOST_PASSAGES, DIGESTS)
    if not (best and (ranking.best_evidence or ranking.hits(1))):
        return []
    db, scope = ranking.db, ranking.scope
    own = {scored.passage.note: scored for scored in reversed(best)}
    said = ranking.best(MOST_PASSAGES, Filter(EVIDENCE_KINDS))
    near: dict[str, list[Scored]] = defaultdict(list)
    for scored in said:
        if (lift := scored.score - said[0].score + REACH) > 0:
            near[scored.id].append(scored._replace(score=lift))
    cited = links.evidence_of_each(db, scope, own)
    return [
        RankedDigest(
            note, own[pk].score, _support(cited[pk], near), {*own[pk].passage.terms.split()}
        )
        for pk, note in notes.by_pks(db, scope, own).items()
    ]


def closest(ranking: Ranking) -> Valued:
    """Those that sum up a reply, which is too long to give. Any other line can be given itself."""
    valued = [
        (digest, score + SUPPORT_IN_A_QUESTION * support)
        for digest, score, support, _ in ranked(ranking)
        if support >= LEAST_SUPPORT
    ]
    return [pair for pair in near_the_best(valued, BELOW_CLOSEST) if parts_of(pair[0])[1]]


def near_the_best(valued: Valued, reach: float) -> Valued:
    """One can be far ahead for a mere name, so the next two count as well."""
    best = heapq.nlargest(3, (value for _, value in valued))
    return [(note, value) for note, value in valued if value >= fmean(best) - reach]


def parts_of(digest: Note) -> tuple[str, str]:
    """What happened, and what the agent replied, if anything."""
    happened, _, reply = digest.text.partition("\n\n")
    return happened, reply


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
