"""One request: some evidence of one scope, and the entries that it may bear on."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

from keep.core.model import Evidence, Kind, Note, Scope, State
from keep.core.records import DerivedRecord
from keep.core.text import shorten
from keep.derive.commitments.commitment import Commitment
from keep.derive.consolidation.lines import EvidenceLine, own_line
from keep.recall.digests import DIGESTS
from keep.store import consolidated, links, notes, passages
from keep.store.database import Database

MOST_TOPICS = 120
TYPES = {"fact": "fact", "preference": "preference", "instruction": "style", "lesson": "learning"}
"""The `type` tag of each kind of statement."""


@dataclass(frozen=True)
class ConsolidationRequest:
    scope: Scope
    read: list[int]
    """The passages that an answer leaves read, including those not worth showing."""
    new: list[EvidenceLine]
    related: list[EvidenceLine]
    """From other days. They are numbered after the new ones."""
    entries: list[Note]
    cited: dict[int, list[Evidence]]
    """By an entry's pk, what it rests on."""

    @classmethod
    def of(
        cls,
        db: Database,
        scope: Scope,
        read: list[int],
        new: list[EvidenceLine],
        related: list[EvidenceLine],
        entries: list[Note],
    ) -> Self:
        cited = links.evidence_of_each(db, scope, [note.pk for note in entries])
        return cls(scope, read, new, related, entries, cited)

    @property
    def is_recheck(self) -> bool:
        """It has no new lines: what is read is the entries' own passages."""
        return not self.new

    def line(self, number: int) -> EvidenceLine | None:
        every = [*self.new, *self.related]
        return every[number - 1] if 1 <= number <= len(every) else None

    def entry(self, id: str) -> Note | None:
        return next((note for note in self.entries if note.id == id), None)

    def slots(self, db: Database) -> dict[str, str]:
        """As JSON lines, so that no text can leave its field."""
        recent = notes.select(db, self.scope, DIGESTS, 400)
        own = (note for note in recent if note.scope == self.scope)
        topics = dict.fromkeys(topic for note in own for topic in note.tags.get("topic", ()))
        return {
            "today": str(date.today()),
            "day": "".join(f"{line.day:%A} {line.day}" for line in self.new[:1]),
            "entries": _json_lines(_entry(n, self.own_number(n)) for n in self.entries),
            "topics": json.dumps([*topics][:MOST_TOPICS], ensure_ascii=False),
            "evidence": _json_lines(_shown(self.new, 1, dated=False)),
            "related": _json_lines(_shown(self.related, len(self.new) + 1, dated=True)),
        }

    def outline(self) -> list[Any]:
        """Enough to make it again when its answer comes. It holds no text."""
        lines = [
            [[p.pk for p in line.passages] for line in part] for part in (self.new, self.related)
        ]
        return [self.scope.audience, self.read, *lines, [note.pk for note in self.entries]]

    def own_number(self, entry: Note) -> int | None:
        every = [*self.new, *self.related]
        line = own_line(entry, self.cited[entry.pk], every)
        return every.index(line) + 1 if line else None


def restored(db: Database, agent: str, outline: list[Any]) -> ConsolidationRequest | None:
    """None if some of its evidence has changed, or has been read, since."""
    audience, read, new, related, entries = outline
    scope, pks = Scope(agent, audience), [pk for line in (*new, *related) for pk in line]
    found = {pk: named.passage for pk, named in passages.shown(db, scope, pks).items()}
    if found.keys() != set(pks) or not consolidated.are_unread(db, read):
        return None
    sources = notes.by_pks(db, scope, {passage.note for passage in found.values()})
    new, related = (
        [
            EvidenceLine(sources[found[line[0]].note], tuple(found[pk] for pk in line))
            for line in part
        ]
        for part in (new, related)
    )
    held = [note for note in notes.by_pks(db, scope, entries).values() if note.state == State.LIVE]
    return ConsolidationRequest.of(db, scope, read, new, related, held)


def _entry(note: Note, line: int | None) -> dict[str, str | int]:
    if note.kind == Kind.COMMITMENT:
        kind, is_sure = "commitment", Commitment.of(note).is_confirmed
    else:
        kind = next((kind for kind, type in TYPES.items() if type == note.tag("type")), "fact")
        is_sure = DerivedRecord.of(note).confirmed
    standing = "disputed " if DerivedRecord.of(note).disputes else "" if is_sure else "unconfirmed "
    if note.kind == Kind.CORRECTION or note.record.edited:
        standing = "the owner's own, unchangeable "
    shown = {"entry": note.id, "kind": standing + kind, "day": str(note.date)}
    return {**shown, "text": shorten(note.text, 300), **({"line": line} if line else {})}


def _shown(lines: Sequence[EvidenceLine], first: int, dated: bool) -> Iterator[Any]:
    above = ""
    for number, line in enumerate(lines, first):
        if line.heading != above:
            yield {"heading": (above := line.heading)}
        yield [number, *[str(line.day)] * dated, line.speaker, line.text]


def _json_lines(records: Iterable[Any]) -> str:
    return "\n".join(json.dumps(record, ensure_ascii=False) for record in records) or "None."
