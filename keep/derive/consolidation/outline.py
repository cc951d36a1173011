"""A long reply in brief, since agents answer at length and a model is paid by the word."""

from collections import Counter
from collections.abc import Iterator, Sequence

from keep.core.selector import Candidate, select
from keep.core.text import shorten
from keep.ingest.splitting import unmarked
from keep.store.passages import Passage

ROOM, LEAST_OF_OPENING, LEAST_OF_A_POINT = 1000, 160, 64  # characters


def outline(reply: Sequence[Passage]) -> str:
    """The beginning of each point. Where not all fit, main points go before their details."""
    share = ROOM // len(reply)
    opening = shorten(_plain(reply[0].text), max(share, LEAST_OF_OPENING))
    points = [*_points(reply[1:], max(share, LEAST_OF_A_POINT))]
    costs = [Candidate(-rank, len(text)) for rank, text in points]
    return " | ".join([opening, *(points[n][1] for n in select(costs, ROOM - len(opening)))])


def _points(passages: Sequence[Passage], longest: int) -> Iterator[tuple[float, str]]:
    """Each with a rank, by how deep it is nested and how late it comes in its list."""
    before, sections = Counter[str](), {""}
    for passage in passages:
        section, *below = passage.heading.split(" > ")
        if section not in sections:
            sections.add(section)
            yield 0, shorten(_plain(section), LEAST_OF_A_POINT)
        before[passage.heading] += 1
        yield len(below) + before[passage.heading] / 4, shorten(_plain(passage.text), longest)


def _plain(text: str) -> str:
    return unmarked(text).replace("**", "")
