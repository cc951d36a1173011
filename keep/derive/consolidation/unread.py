"""The request for evidence that no model has read, with what is known that it may bear on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from keep.core.model import Filter, Kind, Note, Scope
from keep.derive.consolidation.lines import EvidenceLine, lines_of
from keep.derive.consolidation.related import RelatedLines
from keep.derive.consolidation.request import ConsolidationRequest
from keep.language import likeness
from keep.recall.ranker import Ranker
from keep.store import consolidated, knowledge, links, notes
from keep.store.database import Database
from keep.store.passages import Trait

MOST_PASSAGES = 5000
MOST_ALIKE = 2  # lines that differ only in their numbers, as a monitor writes them
MOST_PERSONAL, MOST_FACTS, MOST_COMMITMENTS = 20, 25, 40
MOST_SEARCHES, MOST_RELATED = 30, 30

_FACTS = Filter(frozenset({Kind.CONCLUSION, Kind.INSIGHT, Kind.CORRECTION}))
_OPEN = Filter(frozenset({Kind.COMMITMENT}), {"status": ["open"]})


def next_unread(
    db: Database, ranker: Ranker, agent: str, tokens: int, until: float
) -> ConsolidationRequest | None:
    """About so many tokens of the newest day that is unread. Messages after `until` wait."""
    if not (sitting := consolidated.newest(db, Scope(agent), until)):
        return None
    scope = Scope(agent, sitting.audience)
    with db.snapshot():
        unread = consolidated.unread(db, scope, sitting, until, MOST_PASSAGES)
        sources = notes.by_pks(db, scope, {passage.note for passage in unread})
    corrected, alike = knowledge.corrections(db, scope), Counter[int]()
    read: list[int] = []
    new: list[EvidenceLine] = []
    for line in lines_of(unread, sources):
        alike[line.passages[0].pattern] += 1
        is_repeat = line.speaker == "log" and alike[line.passages[0].pattern] > MOST_ALIKE
        if not (is_repeat or any(passage.wording in corrected for passage in line.passages)):
            tokens -= line.tokens
            if new and tokens < 0 and not _goes_with(line, new[-1]):
                break
            new.append(line)
        read += [passage.pk for passage in line.passages]
    entries = _nearest(db, scope, new) if new else []
    related = [*islice(_related(RelatedLines(db, ranker, scope, read), new, entries), MOST_RELATED)]
    return ConsolidationRequest.of(db, scope, read, new, related, entries)


def _goes_with(line: EvidenceLine, before: EvidenceLine) -> bool:
    """A reply is read with its message."""
    return line.is_reply and not before.is_reply


def _nearest(db: Database, scope: Scope, new: Sequence[EvidenceLine]) -> list[Note]:
    """By shared words. What is known of a person is shown anyway: a move shares none."""
    said = likeness.subject(" ".join(f"{line.heading} {line.text}" for line in new))
    sources = {line.source.pk: line.source for line in new}.values()
    cited = {note.pk for source in sources for note in links.derived(db, scope, source)}

    def closest(where: Filter, most: int) -> list[Note]:
        own = (note for note in notes.select(db, scope, where) if note.scope == scope)
        shares = {n.pk: (n, likeness.overlap(likeness.subject(n.text), said)) for n in own}
        near = [(pk in cited, share, pk) for pk, (_, share) in shares.items()]
        return [
            shares[pk][0] for here, share, pk in sorted(near)[::-1][:most] if here or share > 0.3
        ]

    people = notes.select(db, scope, Filter(_FACTS.kinds, {"peer": []}), MOST_PERSONAL, "date")
    found = [*people, *closest(_FACTS, MOST_FACTS), *closest(_OPEN, MOST_COMMITMENTS)]
    return [*{note.pk: note for note in found if note.scope == scope}.values()]


def _related(
    lines: RelatedLines, new: Sequence[EvidenceLine], entries: Sequence[Note]
) -> Iterator[EvidenceLine]:
    """Other days' lines that a new one may go against, and later ones that may show a task done."""
    claims = [(line.text, None) for line in new if _may_contradict(line)]
    tasks = [(note.text, note.date) for note in entries if note.kind == Kind.COMMITMENT]
    tasks = tasks[: max(MOST_SEARCHES // 2, MOST_SEARCHES - len(claims))]
    for text, since in [*tasks, *claims][:MOST_SEARCHES]:
        yield from islice(lines.about(text, since), 2)


def _may_contradict(line: EvidenceLine) -> bool:
    traits = line.passages[0].traits
    denies = line.source.provenance.person and likeness.is_negative(line.text)
    return not line.is_reply and bool(traits & Trait.REVISES or denies)
