"""Which parts of the prompt a message calls for."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

from keep.ingest.terms import LINK, is_unspaced, terms
from keep.recall.words import FUNCTION_WORDS, SMALL_TALK

ABOUT_CHARACTERS = 200
MESSAGE_CHARACTERS = 2000
MOST_CALLED = 3
ENOUGH = 0.5


def called_for(
    message: str, abouts: Mapping[str, str], history: Iterable[tuple[str, str]] = ()
) -> set[str]:
    """A word points to the parts that it names or describes, less so the more parts share it,
    and to those that were used when the owner said it before."""
    said = _words(message[:MESSAGE_CHARACTERS])
    names = {id: _words(id.partition(":")[2].rpartition("/")[2]) for id in abouts}
    matches = {id: said & (names[id] | _words(abouts[id][:ABOUT_CHARACTERS])) for id in abouts}
    holders = Counter(word for words in matches.values() for word in words)
    scores = {
        id: sum(holders[word] ** -2 for word in words) + bool(names[id] and names[id] <= said)
        for id, words in matches.items()
    }
    for id, share in _habits(said, history).items():
        if id in scores and share >= ENOUGH:
            scores[id] += share
    best = sorted(scores, key=lambda id: (-scores[id], id))[:MOST_CALLED]
    return {id for id in best if scores[id] >= ENOUGH}


def _habits(said: frozenset[str], history: Iterable[tuple[str, str]]) -> dict[str, float]:
    """For each part, the largest share of a word's past turns that used it."""
    times: Counter[str] = Counter()
    together: Counter[tuple[str, str]] = Counter()
    for prompt, used in history:
        if shared := said & _words(prompt):
            times.update(shared)
            together.update((word, id) for id in json.loads(used) for word in shared)
    shares: dict[str, float] = {}
    for (word, id), count in together.items():
        shares[id] = max(shares.get(id, 0), count / (times[word] + 1))
    return shares


@lru_cache(maxsize=2048)
def _words(text: str) -> frozenset[str]:
    """Stems, and pairs of Chinese characters."""
    found = (t for t in terms(text) if LINK not in t and (len(t) > 1 or not is_unspaced(t)))
    return frozenset(found) - FUNCTION_WORDS - SMALL_TALK - {"md"}
