"""Takes a change back, and leaves its notes as if it had never been made."""

from dataclasses import dataclass, replace
from datetime import date
from itertools import islice

from keep.core.config import write_atomically
from keep.core.errors import BadInput, NotFound
from keep.core.model import RECORDS, SOURCE_KINDS, Kind, Note, State
from keep.ingest import rewriting
from keep.ingest.passages import index_note
from keep.memory.facet import Facet
from keep.store import consolidated, events, files, jobs, journal, links, notes, versions
from keep.store.journal import Image, JournalEntry


@dataclass(frozen=True)
class PastChange:
    entry: JournalEntry
    notes: list[tuple[str, Note]]
    """Each as it is now, with `added`, `replaced`, `removed`, `changed` or a commitment's
    status."""


class Undoing(Facet):
    def recent(self, limit: int = 20) -> list[PastChange]:
        """Newest first."""
        entries = journal.recent(self._db, self._scope, limit) if self._scope.is_owner else []
        return [*map(self._described, entries)]

    def last_by_hand(self) -> int | None:
        """The number of the last change that was not the work of consolidation."""
        entries = journal.recent(self._db, self._scope, 20)
        return next((entry.pk for entry in entries if entry.kind != "consolidation"), None)

    def undo(self, number: int | None = None) -> PastChange:
        """The last change, or the one of this number."""
        with self._transaction():
            change = self._described(entry := self._entry(number))
            images = journal.notes_of(self._db, entry.pk)
            found = notes.by_pks(self._db, self._scope, [pk for pk, _, _ in images])
            for pk, _, after in images:
                if (found[pk].version, found[pk].state) != (after["version"], after["state"]):
                    raise BadInput(
                        f"{found[pk].id} has changed again since, so nothing was undone."
                        " Undo the later change first: `keep undo --list` shows it."
                    )
            made = [found[pk] for pk, before, _ in images if before is None]
            rewritten = [found[pk] for pk, b, _ in images if b and self._text_changed(found[pk], b)]
            for pk, before, after in images:
                if before:
                    self._restore(found[pk], before, after)
            if entry.kind == "consolidation":  # or a recheck would bring the same changes back
                consolidated.mark_entries(self._db, found.values())
            self._erase(made, rewritten, entry)
            events.erase(self._db, range(entry.first_event, entry.last_event + 1))
            if entry.rules is not None:
                self._restore_rules(entry)
            journal.remove(self._db, entry.pk)
            jobs.enqueue(self._db, "embed")
            if any(note.kind == Kind.SKILL for note in found.values()):
                jobs.enqueue(self._db, "skillbook", self._scope)
        return change

    def accept(self, number: int) -> None:
        """Mark it as seen. It can still be undone."""
        with self._transaction():
            journal.accept(self._db, self._entry(number).pk)

    def _entry(self, number: int | None) -> JournalEntry:
        entries = journal.recent(self._db, self._scope) if self._scope.is_owner else []
        if entry := next((each for each in entries if number in (None, each.pk)), None):
            return entry
        what = "nothing" if number is None else f"no change {number}"
        raise NotFound(f"There is {what} to undo. `keep undo --list` shows what can be.")

    def _described(self, entry: JournalEntry) -> PastChange:
        images = journal.notes_of(self._db, entry.pk)
        found = notes.by_pks(self._db, self._scope, [pk for pk, _, _ in images])
        return PastChange(entry, [(_how(found[pk], b, a), found[pk]) for pk, b, a in images])

    def _text_changed(self, note: Note, before: Image) -> bool:
        return self._as_it_was(note, before).text != note.text

    def _as_it_was(self, note: Note, before: Image) -> Note:
        history = versions.history(self._db, note)
        past = next(islice(history, note.version - before["version"], None))
        return replace(
            note,
            text=past.text,
            tags=past.tags,
            user_tags=past.user_tags,
            undo=past.undo,
            provenance=past.provenance,
        )

    def _restore(self, note: Note, before: Image, after: Image) -> None:
        """What its record has gained since by other ways, such as a skill's count, stays."""
        changed = {
            k
            for k in {*before["data"], *after["data"]}
            if before["data"].get(k) != after["data"].get(k)
        }
        data = note.record.without_defaults() | {key: before["data"].get(key) for key in changed}
        note = replace(
            self._as_it_was(note, before),
            kind=Kind(before["kind"]),
            state=State(before["state"]),
            version=before["version"],
            date=date.fromisoformat(before["date"]),
            updated_at=before["updated_at"],
            record=RECORDS[before["kind"]].parse(data),
        )
        notes.save(self._db, note)
        versions.drop_from(self._db, note)
        if before["links"] != after["links"]:
            links.restore(self._db, note, before["links"])
        index_note(self._db, note)

    def _erase(self, made: list[Note], rewritten: list[Note], entry: JournalEntry) -> None:
        """With what background work has drawn from those texts since."""
        gone = {note.pk: note for note in made}
        for source in (*made, *rewritten):
            for note in links.derived(self._db, self._scope, source, notes.ANY_STATE):
                cited = {item.id for item in links.evidence(self._db, self._scope, note)}
                is_later = note.kind not in SOURCE_KINDS and note.pk > source.pk
                if (
                    is_later
                    and cited == {source.id}
                    and (source in made or note.created_at >= entry.at)
                ):
                    gone[note.pk] = note
        for note in gone.values():
            self._engine.derived.release(note, besides=gone)
            if note.kind == Kind.FILE:
                files.remove(self._db, note.scope, note.id.removeprefix("file://"))
        if gone:
            rewriting.erase(self._db, gone.values())

    def _restore_rules(self, entry: JournalEntry) -> None:
        later = (e for e in journal.recent(self._db, self._scope) if e.pk > entry.pk)
        if any(each.rules is not None for each in later):
            raise BadInput("The rules have changed again since. Undo that change first.")
        write_atomically(self._engine.policy.path, entry.rules or "")


def _how(note: Note, before: Image | None, after: Image) -> str:
    if after["state"] != State.LIVE:
        return "replaced" if after["state"] == State.SUPERSEDED else "removed"
    if before is None:
        return "added"
    if note.kind == Kind.COMMITMENT and before["version"] != after["version"]:
        return note.tag("status") or "changed"
    return "confirmed" if after["data"].get("confirmed") else "changed"
