"""A long reply in brief, since agents answer at length and a model is paid by the word."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from keep.core.selector import Candidate, select
from keep.core.text import shorten
from keep.ingest.splitting import unmarked
from keep.store.passages import Passage, Trait

ROOM = 1000  # characters
LEAST_OF_OPENING, LEAST_OF_VERDICT, LEAST_OF_A_POINT = 160, 220, 64


def outline(reply: Sequence[Passage]) -> str:
    """The beginning of each point. Where not all fit, main points go before their details."""
    share = ROOM // len(reply)
    opening = shorten(_plain(reply[0].text), max(share, LEAST_OF_OPENING))
    ranks: dict[str, float] = {}
    for rank, text in _points(reply[1:], max(share, LEAST_OF_A_POINT)):
        ranks.setdefault(text, rank)
    points, costs = [*ranks], [Candidate(-rank, len(text)) for text, rank in ranks.items()]
    return " | ".join([opening, *(points[n] for n in select(costs, ROOM - len(opening)))])


def _points(passages: Sequence[Passage], longest: int) -> Iterator[tuple[float, str]]:
    """Each with a rank, by how deep it is nested and how late it comes in its list."""
    titles = [_plain(passage.heading.partition(" > ")[0]) for passage in passages]
    before, all_titles, verdict = Counter[str](), set(titles), _verdict(passages)
    for passage, title, last_title in zip(passages, titles, ["", *titles], strict=False):
        if title and title != last_title:
            yield 0, shorten(title, LEAST_OF_A_POINT)
        if passage is verdict:
            yield 0, shorten(_plain(passage.text), max(longest, LEAST_OF_VERDICT))
        # A bullet that others are nested in is given as their title.
        elif (point := _plain(passage.text)) not in all_titles:
            before[passage.heading] += 1
            yield (
                passage.heading.count(" > ") + before[passage.heading] / 4,
                shorten(point, longest),
            )


def _verdict(passages: Sequence[Passage]) -> Passage | None:
    """The last paragraph that opens a section. After its lists, a reply says what it comes to."""
    prose = [
        passage
        for before, passage in pairwise(passages)
        if not before.heading.startswith(passage.heading)  # as it does after a nested list
        if unmarked(passage.text) == passage.text.strip()
        if not passage.traits & (Trait.LEADS_IN | Trait.ASKS)
    ]
    return prose[-1] if prose else None


def _plain(text: str) -> str:
    return unmarked(text).replace("**", "")
