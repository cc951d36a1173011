"""What each derived note rests on."""

import json
from collections.abc import Collection, Iterable, Sequence

from keep.core.model import Evidence, Filter, Lines, Note, Scope
from keep.store import journal, notes
from keep.store.database import Database


def replace(db: Database, note: Note, evidence: Iterable[Evidence]) -> None:
    journal.touch(db, note.pk)
    db.run("DELETE FROM links WHERE note = ?", (note.pk,))
    add(db, note, evidence)


def add(db: Database, note: Note, evidence: Iterable[Evidence]) -> None:
    """Evidence that the note's own scope cannot see is left out."""
    journal.touch(db, note.pk)
    sql, params = notes.matching(note.scope, notes.ANY_STATE)
    db.many(
        f"INSERT INTO links SELECT ?, pk, ?, ? FROM notes n WHERE id = ? AND {sql}"
        " ORDER BY n.agent != ?, n.audience != ? LIMIT 1",
        (
            (note.pk, *(lines or (None, None)), id, *params, note.scope.agent, note.scope.audience)
            for id, lines in dict.fromkeys((item.id, item.lines) for item in evidence)
        ),
    )


def remove(db: Database, note: Note, source: Note) -> None:
    journal.touch(db, note.pk)
    db.run("DELETE FROM links WHERE note = ? AND source = ?", (note.pk, source.pk))


def restore(db: Database, note: Note, rows: Iterable[Sequence[int | None]]) -> None:
    """From the journal's source, first line and last line. A source may have been forgotten."""
    db.run("DELETE FROM links WHERE note = ?", (note.pk,))
    db.many(
        "INSERT INTO links SELECT ?1, pk, ?3, ?4 FROM notes WHERE pk = ?2",
        ((note.pk, *row) for row in rows),
    )


def evidence(db: Database, scope: Scope, note: Note) -> list[Evidence]:
    return evidence_of_each(db, scope, [note.pk])[note.pk]


def evidence_of_each(db: Database, scope: Scope, pks: Collection[int]) -> dict[int, list[Evidence]]:
    sql, params = notes.matching(scope, notes.ANY_STATE)
    rows = db.all(
        "SELECT note, n.id, first_line, last_line FROM links CROSS JOIN notes n ON n.pk = source"
        f" WHERE note IN (SELECT value FROM json_each(?)) AND {sql} ORDER BY links.rowid",
        [json.dumps([*pks]), *params],
    )
    found: dict[int, list[Evidence]] = {pk: [] for pk in pks}
    for pk, id, first, last in rows:
        found[pk].append(Evidence(id, None if first is None else (first, last)))
    return found


def derived(db: Database, scope: Scope, source: Note, where: Filter = Filter()) -> list[Note]:
    """The notes that cite this one, oldest first."""
    sql, params = notes.matching(scope, where)
    rows = db.all(
        f"SELECT note FROM links CROSS JOIN notes n ON n.pk = note WHERE source = ? AND {sql}",
        [source.pk, *params],
    )
    found = notes.by_pks(db, scope, (row[0] for row in rows)) if rows else {}
    return [found[pk] for pk in sorted(found)]


def is_supported(db: Database, note: Note) -> bool:
    """Whether any of the notes that this one cites is still there."""
    sql = "SELECT 1 FROM links JOIN notes n ON n.pk = source WHERE note = ? AND state != 'deleted'"
    return db.one(sql, (note.pk,)) is not None


def places(db: Database, source: Note, since: int = 0) -> dict[int, list[Lines]]:
    """By pk, the lines of a source that each note cites, for those that cite one from `since`."""
    rows = db.all(
        "SELECT note, first_line, last_line FROM links WHERE source = ?1 AND first_line AND note IN"
        " (SELECT note FROM links WHERE source = ?1 AND first_line >= ?2) ORDER BY first_line",
        (source.pk, since),
    )
    found: dict[int, list[Lines]] = {}
    for pk, first, last in rows:
        found.setdefault(pk, []).append((first, last))
    return found


def latest(db: Database, scope: Scope, note: Note) -> Evidence | None:
    """Of the sources that are still there, the one that was cited last."""
    sql, params = notes.within(scope, "n")
    row = db.one(
        "SELECT n.id, first_line, last_line FROM links CROSS JOIN notes n ON n.pk = source"
        f" WHERE note = ? AND n.state = 'live' AND {sql} ORDER BY links.rowid DESC LIMIT 1",
        [note.pk, *params],
    )
    return Evidence(row[0], row[1] and (row[1], row[2])) if row else None
