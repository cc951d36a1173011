"""The steps of the running topics that a query asks about, though a step may share no word."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from datetime import date
from statistics import fmean

from keep.core.model import Note, stated_at
from keep.language.terms import terms
from keep.recall.digests import RankedDigest, Valued, near_the_best, ranked
from keep.recall.ranking import Ranking

TOPIC_BELOW_BEST = 10.0  # a topic whose best step is further below is about something else
STEP_BELOW_BEST = 14.0
ORDINARY_STEPS = 2  # are counted with each topic, so that one good step does not make it good
# What is added to the worth of a step's topic, in points of score.
BY_TERMS, BY_ASPECTS, WITH_A_PERSON = 0.6, 0.8, 1.6
IMPORTANCE = {"minor": -2.0, "major": 2.0}


def course(ranking: Ranking, asked_for: Collection[str]) -> Valued:
    """A topic's first steps say most about it, and each day's best go before another's lesser.

    `asked_for` holds the query's terms.
    """
    steps = sorted(ranked(ranking), key=lambda step: -step.total)
    worth, earlier = _worth_of_topics(steps), _earlier_steps(steps)
    by_terms = _by_rare_terms([step.terms for step in steps], asked_for)
    by_aspects = _by_rare_terms([_aspect_terms(step.digest) for step in steps], asked_for)
    valued, better_that_day = [], Counter[date]()
    for position, digest in enumerate(step.digest for step in steps):
        if asked := [worth[topic] for topic in _topics(digest) if topic in worth]:
            value = max(asked) + _notability(digest)
            value += BY_TERMS * by_terms[position] + BY_ASPECTS * by_aspects[position]
            value -= math.log1p(earlier[digest.pk]) + math.log1p(better_that_day[digest.date])
            valued.append((digest, value))
        better_that_day[digest.date] += 1
    return near_the_best(valued, STEP_BELOW_BEST)


def _worth_of_topics(best_first: Sequence[RankedDigest]) -> dict[str, float]:
    if not best_first:
        return {}
    totals: dict[str, list[float]] = defaultdict(list)
    for step in best_first:
        for topic in _topics(step.digest):
            totals[topic].append(step.total)
    ordinary = [fmean(step.total for step in best_first)] * ORDINARY_STEPS
    least = best_first[0].total - TOPIC_BELOW_BEST
    return {topic: fmean([*own, *ordinary]) for topic, own in totals.items() if own[0] >= least}


def _earlier_steps(steps: Sequence[RankedDigest]) -> dict[int, int]:
    """By pk, how many come before it, in that of its topics where it comes soonest."""
    seen, earlier = Counter[str](), {}
    for digest in sorted((step.digest for step in steps), key=stated_at):
        earlier[digest.pk] = min(seen[topic] for topic in _topics(digest))
        seen.update(_topics(digest))
    return earlier


def _by_rare_terms(held: Sequence[set[str]], asked: Collection[str]) -> list[float]:
    """For each set of terms, how rare among the sets its share of the query's terms is."""
    shared = [own.intersection(asked) for own in held]
    holders = Counter(term for own in shared for term in own)
    return [sum(math.log(len(held) / holders[term]) for term in own) for own in shared]


def _notability(digest: Note) -> float:
    """The model is asked to name a person's topic as in "Ana, sister"."""
    has_person = any(re.search("[,，]", topic) for topic in _topics(digest))
    return IMPORTANCE.get(digest.tag("importance") or "", 0) + WITH_A_PERSON * has_person


def _aspect_terms(digest: Note) -> set[str]:
    return {*terms(" ".join(digest.tags.get("aspect", ())))}


def _topics(digest: Note) -> list[str]:
    return digest.tags.get("topic") or [digest.id]
