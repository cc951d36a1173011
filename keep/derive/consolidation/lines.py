"""Evidence as a model is shown it: numbered lines, each with whose words it holds."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from keep.core.model import Evidence, Kind, Note, estimate_tokens
from keep.core.text import shorten
from keep.derive import voice
from keep.derive.consolidation.outline import outline
from keep.derive.derived import said_at
from keep.derive.grounding import stands_in
from keep.language import likeness
from keep.recall.excerpts import nearest_headings
from keep.store.passages import Passage, Trait

LONGEST = 700  # characters


@dataclass(frozen=True)
class EvidenceLine:
    source: Note
    passages: tuple[Passage, ...]

    @property
    def day(self) -> date:
        return date.fromordinal(self.passages[0].day)

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.source.id, (self.passages[0].first_line, self.passages[-1].last_line))

    @property
    def at(self) -> float:
        return said_at(self.source, self.day, (self.passages[0].first_line, 0))

    @property
    def is_reply(self) -> bool:
        return _is_reply(self.source)

    @property
    def heading(self) -> str:
        return "" if self.is_reply else nearest_headings(self.passages[0].heading)

    @cached_property
    def text(self) -> str:
        if self.is_reply:
            return outline(self.passages)
        return shorten(" ".join(passage.text for passage in self.passages), LONGEST)

    @cached_property
    def is_quoted(self) -> bool:
        """Its writer only passes it on: a block quote, or what was pasted into a message."""
        if self.text.startswith(">"):
            return True
        is_typed = self.source.kind == Kind.MESSAGE and not self.is_reply
        return is_typed and not stands_in(self.passages[-1].text, voice.without_others(self.source))

    def is_about(self, statement: str) -> bool:
        return likeness.is_about(statement, f"{self.heading} {self.text}")

    def lies_in(self, cited: Iterable[Evidence]) -> bool:
        first, last = self.passages[0].first_line, self.passages[-1].last_line
        return any(place.overlaps(self.source.id, first, last) for place in cited)

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.text) + 6

    @property
    def speaker(self) -> str:
        if self.is_quoted:
            return "quoted"
        if self.source.provenance.person:
            return str(self.source.provenance.speaker)
        return "agent" if self.is_reply else "log"


def lines_of(passages: Iterable[Passage], sources: dict[int, Note]) -> Iterator[EvidenceLine]:
    """A sentence, a bullet or a whole reply each."""
    run: list[Passage] = []
    for passage in passages:
        if run and not _belongs(passage, run, sources[passage.note]):
            yield EvidenceLine(sources[run[0].note], tuple(run))
            run = []
        run.append(passage)
    if run:
        yield EvidenceLine(sources[run[0].note], tuple(run))


def own_line(
    entry: Note, cited: Sequence[Evidence], lines: Iterable[EvidenceLine]
) -> EvidenceLine | None:
    """The one that an entry was drawn from. A line of a message can hold several sentences."""
    said = entry.tag("quote") or entry.text
    return max(
        (line for line in lines if line.lies_in(cited) and line.is_about(said)),
        key=lambda line: len(likeness.subject(said) & likeness.subject(line.text)),
        default=None,
    )


def _belongs(passage: Passage, run: Sequence[Passage], source: Note) -> bool:
    if passage.note != run[0].note:
        return False
    has_room = sum(len(part.text) for part in (*run, passage)) < LONGEST
    return _is_reply(source) or (bool(passage.traits & Trait.CONTINUES) and has_room)


def _is_reply(source: Note) -> bool:
    return source.kind == Kind.MESSAGE and not source.provenance.person
