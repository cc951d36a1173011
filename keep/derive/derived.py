"""The one pipeline of derived notes: merge, supersede, and retire what has lost its evidence."""

import time
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import date, datetime
from typing import Any

from keep.core import labels
from keep.core.model import (
    SOURCE_KINDS,
    Draft,
    Evidence,
    Filter,
    Kind,
    Lines,
    Note,
    Scope,
    State,
    digest,
    stated_at,
)
from keep.core.records import CommitmentRecord, DerivedRecord
from keep.ingest.writer import Writer
from keep.language import likeness
from keep.language.terms import words
from keep.recall.ranker import Ranker
from keep.store import knowledge, links, notes
from keep.store.database import Database

RIVALS = 8
SOURCE_DELETED, LINES_GONE = "source deleted", "lines gone"


class Derived:
    def __init__(self, db: Database, writer: Writer, ranker: Ranker) -> None:
        self._db, self._writer, self._ranker = db, writer, ranker

    def add(
        self, scope: Scope, draft: Draft, among: Filter | None = None, **facts: Any
    ) -> Note | None:
        """Give the note that now holds the statement, or None if it was kept out.

        It is compared with the scope's notes that match `among`, by default those of its kind.
        This embeds, so it belongs in a job, outside any transaction.
        """
        among = among or Filter(frozenset({draft.kind}))
        draft = replace(
            draft, text=self._writer.clean(scope, draft.text), at=draft.at or time.time()
        )
        similar = self._ranker.similar(scope, draft.text, among, RIVALS)
        near = [(note, cosine) for note, cosine in similar if note.scope == scope]
        twins = (n for n, cosine in near if likeness.agree(draft.text, n.text, cosine))
        twin = next(twins, None)
        id = twin.id if twin else draft.id or self.name(scope, draft.kind, draft.text)
        return self.put(scope, replace(draft, id=id), **facts)

    def put(self, scope: Scope, draft: Draft, **facts: Any) -> Note | None:
        """Like `add`, by id alone and so without embedding. What the user deleted stays deleted."""
        id = draft.id
        assert id and draft.evidence
        said = draft.at or time.time()
        record = replace(_record(draft), said=said)
        draft = replace(draft, record=record)
        with self._db.write():
            # A source may have been forgotten while a job was at work on it.
            if not notes.any_of(self._db, scope, [item.id for item in draft.evidence]):
                return None
            old = notes.own(self._db, scope, id)
            if old is None or old.record.retired:
                return self._writer.offer(scope, draft, **facts)
            if not self.cite(old, draft.evidence) or old.state == State.DELETED:
                return old if old.state == State.LIVE else None
            if (not record.hearsay, said) <= precedence(old):
                return old
            if _is_hearsay(old) and not record.hearsay:
                # The person's own words take the place of the report.
                cited = links.evidence(self._db, scope, old)
                evidence = (*draft.evidence, *cited)
                return self._writer.offer(scope, replace(draft, evidence=evidence), **facts)
            # Said again, later: it counts from then, even if it had been superseded.
            by = notes.own(self._db, scope, DerivedRecord.of(old).by or "")
            if (
                by
                and by.state == State.LIVE
                and (by.kind == Kind.CORRECTION or not record.confirmed)
            ):
                return None  # which no rule and no model overrules
            return self._writer.set_state(self._writer.amend(old, said=said), State.LIVE)

    def name(self, scope: Scope, kind: Kind, text: str) -> str:
        """An id that is the same for the same words, such as `i3f2a9c01` for an insight."""
        return kind[0] + digest(f"{kind} {scope.audience} {' '.join(words(text))}")[:8]

    def cite(self, note: Note, evidence: Iterable[Evidence]) -> bool:
        """Add evidence. False if the note had it all."""
        known = set(links.evidence(self._db, note.scope, note))
        new = [item for item in evidence if item not in known]
        links.add(self._db, note, new)
        return bool(new)

    def supersede(self, old: Note, by: Note) -> Note:
        return self._writer.set_state(self._writer.amend(old, by=by.id), State.SUPERSEDED)

    def replace_citations(self, note: Note, source: Note, places: Collection[Lines]) -> None:
        """Cite these lines of the source. A note left with no evidence is retired."""
        links.remove(self._db, note, source)
        links.add(self._db, note, [Evidence(source.id, lines) for lines in places])
        if not places and not links.is_supported(self._db, note):
            # The link stays, so that forgetting the source still erases the note.
            links.add(self._db, note, [Evidence(source.id)])
            self.retire(note, LINES_GONE)

    def retire(self, note: Note, why: str) -> None:
        """Take a note out for want of evidence. What it had superseded holds again."""
        if note.state == State.DELETED and not note.record.retired:
            return
        self._writer.set_state(self._writer.amend(note, retired=why), State.DELETED)
        self.release(note)

    def release(self, note: Note, besides: Collection[int] = ()) -> None:
        """Before a note goes: what it had superseded holds again, but for these pks."""
        beaten = {*knowledge.superseded_by(self._db, note)}.difference(besides)
        for other in notes.by_pks(self._db, note.scope, beaten).values():
            if note.state == State.LIVE:
                self._writer.set_state(other, State.LIVE)
            else:
                self._writer.amend(other, by=DerivedRecord.of(note).by)

    def follow(self, source: Note, old: Note | None) -> None:
        """A listener: derived notes go and return with their source, and move with its lines."""
        if old is None:
            return
        was_there, is_there = old.state != State.DELETED, source.state != State.DELETED
        edited = not f"{source.text}\n".startswith(old.text.rstrip("\n") + "\n")
        if was_there == is_there and not edited:
            return
        moves = _Moves(old.text, source.text) if edited else None
        for note in links.derived(self._db, Scope(source.scope.agent), source, notes.ANY_STATE):
            if note.kind in SOURCE_KINDS or note.record.edited:
                continue  # the owner's own words need no support
            if not is_there and not links.is_supported(self._db, note):
                if not note.record.retired:
                    self.retire(note, SOURCE_DELETED)
                continue
            if is_there and note.record.retired == SOURCE_DELETED:
                note = self._restore(note)
            # Commitments are found afresh on every change, since ticking one edits its line.
            if moves and (note.kind != Kind.COMMITMENT or CommitmentRecord.of(note).suggested):
                self._move(note, source, moves)

    def _restore(self, note: Note) -> Note:
        note = self._writer.set_state(self._writer.amend(note, retired=None), State.LIVE)
        if note.kind in (Kind.COMMITMENT, Kind.PART):
            return note
        rivals = [
            other
            for other in notes.select(self._db, note.scope, Filter(frozenset({note.kind})))
            if other.scope == note.scope
            and (DerivedRecord.of(other).by == note.id or other.id == DerivedRecord.of(note).by)
        ]
        return self._settle(note, rivals)

    def _move(self, note: Note, source: Note, moves: "_Moves") -> None:
        cited = links.evidence(self._db, note.scope, note)
        places = [item.lines for item in cited if item.id == source.id and item.lines]
        moved = [lines for lines in map(moves.of, places) if lines]
        if moved != places:
            self.replace_citations(note, source, moved)

    def _settle(self, note: Note, rivals: Iterable[Note]) -> Note:
        """The later statement wins, however short, and in whatever order the two were read."""
        others = [*{rival.pk: rival for rival in rivals if rival.pk != note.pk}.values()]
        if note.state != State.LIVE or not others:
            return note
        strongest = max(others, key=precedence)
        if precedence(strongest) > precedence(note):
            return self.supersede(note, strongest)
        for other in others:
            self.supersede(other, note)
        return note


def origin(db: Database, scope: Scope, note: Note) -> str:
    """Where a derived note was last found, with who wrote that."""
    source = knowledge.origin(db, scope, note)
    return labels.source(*source) if source else ""


def label_of(db: Database, scope: Scope, note: Note, lines: Lines | None = None) -> str:
    """A note's name, and for a derived one its origin too."""
    if source := origin(db, scope, note):
        return f"{labels.short_id(note.id)}, {source}"
    return labels.source(note, lines)


def said_at(source: Note, day: date, lines: Lines) -> float:
    """When a statement was made, as near as can be told. A later line counts as later."""
    end_of_day = datetime.combine(day, datetime.max.time()).timestamp() - 1
    written = source.created_at if source.kind == Kind.MESSAGE else source.updated_at
    return min(written, end_of_day) + min(lines[0], 999_999) / 1e6


def precedence(note: Note) -> tuple[bool, float]:
    """Of two statements that clash, the greater holds."""
    return not _is_hearsay(note), stated_at(note)


def _is_hearsay(note: Note) -> bool:
    return DerivedRecord.of(note).hearsay and not note.provenance.person


def _record(draft: Draft) -> DerivedRecord:
    return draft.record if isinstance(draft.record, DerivedRecord) else DerivedRecord()


class _Moves:
    """Where the lines of a text stand after an edit."""

    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = ([line.strip() for line in t.split("\n")] for t in (old, new))
        self._places: dict[str, list[int]] = {}
        for number, line in enumerate(self._new):
            self._places.setdefault(line, []).append(number)

    def of(self, lines: Lines) -> Lines | None:
        start, wanted = lines[0] - 1, self._old[lines[0] - 1 : lines[1]]
        places = self._places.get(wanted[0], []) if wanted else []
        for place in sorted(places, key=lambda place: abs(place - start)):
            if self._new[place : place + len(wanted)] == wanted:
                return place + 1, place + len(wanted)
        return None
