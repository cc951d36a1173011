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
    titles = [_plain(passage.heading.partition(" > ")[0]) for passage in passages]
    before, all_titles = Counter[str](), set(titles)
    for passage, title, last_title in zip(passages, titles, ["", *titles], strict=False):
        if title and title != last_title:
            yield 0, shorten(title, LEAST_OF_A_POINT)
        # A bullet that others are nested in is given as their title.
        if (point := _plain(passage.text)) not in all_titles:
            before[passage.heading] += 1
            yield (
                passage.heading.count(" > ") + before[passage.heading] / 4,
                shorten(point, longest),
            )


def _plain(text: str) -> str:
    return unmarked(text).replace("**", "")
