"""The reads that commitments, parts and conclusions need, each served by an index."""

import json
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from keep.core.model import Header, Kind, Lines, Note, Scope
from keep.store import notes
from keep.store.database import Database

_OPEN = (
    "EXISTS (SELECT 1 FROM tags WHERE note = n.pk AND +key = 'act'"
    " AND value IN ('commitment', 'request', 'offer'))"
    " AND NOT EXISTS (SELECT 1 FROM tags WHERE note = n.pk AND +key = 'status'"
    " AND value NOT IN ('open', 'blocked'))"
)


class Span(NamedTuple):
    """Where a passage stands in its note."""

    first_line: int
    last_line: int
    section: int
    heading: str
    speaker: str
    day: int


class Origin(NamedTuple):
    """Where a derived note was found."""

    source: Header
    lines: Lines | None


def spans(db: Database, note: Note, line: int) -> list[Span]:
    """The note's passages in order, from the start of the section that leads up to a line."""
    rows = db.all(
        f"SELECT {', '.join(Span._fields)} FROM passages WHERE note = ?1 AND first_line >= ifnull("
        " (SELECT min(first_line) FROM passages WHERE note = ?1 AND section = (SELECT section"
        "  FROM passages WHERE note = ?1 AND first_line < ?2 ORDER BY first_line DESC LIMIT 1)), 0)"
        " ORDER BY first_line, last_line",
        (note.pk, line),
    )
    return [Span(*row) for row in rows]


def open_since(db: Database, scope: Scope, day: date, limit: int) -> list[int]:
    """The audience's own open commitments, the last written first. Guesses are not."""
    rows = db.all(
        "SELECT pk FROM notes n INDEXED BY notes_by_kind WHERE kind = ? AND state = 'live'"
        f" AND agent = ? AND audience = ? AND date >= ? AND {_OPEN}"
        " AND (json_extract(data, '$.guessed') IS NOT 1 OR json_extract(data, '$.confirmed'))"
        " ORDER BY date DESC LIMIT ?",
        (Kind.COMMITMENT, scope.agent, scope.audience, day.isoformat(), limit),
    )
    return [row[0] for row in rows]


def open_tagged(db: Database, scope: Scope, limit: int) -> list[int]:
    """The notes that are themselves tagged as open commitments, the newest first."""
    rows = db.all(
        "SELECT n.pk FROM tags t CROSS JOIN notes n ON n.pk = t.note WHERE t.key = 'act'"
        " AND n.kind != ? AND n.state = 'live' AND n.agent = ? AND n.audience = ?"
        f" AND {_OPEN} ORDER BY n.date DESC LIMIT ?",
        (Kind.COMMITMENT, scope.agent, scope.audience, limit),
    )
    return [row[0] for row in rows]


def open_due(db: Database, scope: Scope, first: date, last: date, limit: int) -> list[int]:
    """The open commitments that are due from one day to another, in that order."""
    sql, params = notes.within(scope, "n")
    rows = db.all(
        "SELECT n.pk FROM tags t CROSS JOIN notes n ON n.pk = t.note WHERE t.key = 'due'"
        f" AND t.value BETWEEN ? AND ? AND n.state = 'live' AND {sql} AND {_OPEN}"
        f" ORDER BY t.value {'DESC' if last < first else ''} LIMIT ?",
        [*sorted([first.isoformat(), last.isoformat()]), *params, limit],
    )
    return [row[0] for row in rows]


def lines_cited(db: Database, source: Note, kind: Kind) -> list[Lines]:
    """The lines of a source that notes of this kind rest on, whatever their state."""
    rows = db.all(
        "SELECT first_line, last_line FROM links CROSS JOIN notes n ON n.pk = note"
        " WHERE source = ? AND n.kind = ? AND first_line",
        (source.pk, kind),
    )
    return [(first, last) for first, last in rows]


def is_cited(db: Database, source: Note, kind: Kind, line: int) -> bool:
    found = db.one(
        "SELECT 1 FROM links CROSS JOIN notes n ON n.pk = note"
        " WHERE source = ? AND ? BETWEEN first_line AND last_line AND n.kind = ? LIMIT 1",
        (source.pk, line, kind),
    )
    return found is not None


def is_current(db: Database, note: Note) -> bool:
    found = db.one(
        "SELECT 1 FROM notes WHERE pk = ? AND id = ? AND version = ? AND state = 'live'",
        (note.pk, note.id, note.version),
    )
    return found is not None


def superseded_by(db: Database, note: Note) -> list[int]:
    rows = db.all(
        "SELECT pk FROM notes WHERE kind IN (?, 'conclusion', 'insight') AND state = 'superseded'"
        " AND agent = ? AND audience = ? AND json_extract(data, '$.by') = ?",
        (note.kind, note.scope.agent, note.scope.audience, note.id),
    )
    return [row[0] for row in rows]


def messages_after(db: Database, scope: Scope, pk: int, limit: int) -> list[int]:
    """The agent's messages in the order they were stored."""
    sql, params = notes.within(scope, "n")
    rows = db.all(
        "SELECT pk FROM notes n NOT INDEXED WHERE pk > ? AND kind = ? AND state = 'live'"
        f" AND {sql} ORDER BY pk LIMIT ?",
        [pk, Kind.MESSAGE, *params, limit],
    )
    return [row[0] for row in rows]


def embeddings(db: Database, vectors: Sequence[int]) -> dict[int, bytes]:
    rows = db.all(
        "SELECT pk, embedding FROM vectors WHERE pk IN (SELECT value FROM json_each(?)) AND serial",
        (json.dumps(vectors),),
    )
    return {row[0]: row[1] for row in rows}


def origin(db: Database, scope: Scope, note: Note) -> Origin | None:
    """Of a note's sources that are still there, the newest."""
    sql, params = notes.within(scope, "n")
    row = db.one(
        "SELECT n.pk, first_line, last_line FROM links CROSS JOIN notes n"
        f" ON n.pk = source WHERE note = ? AND n.state = 'live' AND {sql}"
        " ORDER BY n.date DESC, links.rowid DESC LIMIT 1",
        [note.pk, *params],
    )
    if row is None:
        return None
    pk, first, last = row
    return Origin(notes.headers(db, scope, [pk])[pk], first and (first, last))


def corrections(db: Database, scope: Scope) -> dict[int, int]:
    """By a passage's wording, the pk of the correction that stands in its place."""
    sql, params = notes.within(scope, "n")
    rows = db.all(
        "SELECT j.value, n.pk FROM notes n INDEXED BY notes_by_kind, json_each(data,"
        " '$.wordings') j"
        f" WHERE kind = 'correction' AND state = 'live' AND {sql} ORDER BY n.pk",
        params,
    )
    return {row[0]: row[1] for row in rows}


def resting_on_corrected(db: Database, scope: Scope, pks: Sequence[int]) -> set[int]:
    """Those of these notes that cite a line which the owner has corrected."""
    if not (pks and (wordings := corrections(db, scope))):
        return set()
    rows = db.all(
        "SELECT j.value FROM json_each(?) j CROSS JOIN links l ON l.note = j.value"
        " CROSS JOIN passages p ON p.note = l.source"
        " WHERE p.first_line <= l.last_line AND l.first_line <= p.last_line"
        " AND p.wording IN (SELECT value FROM json_each(?))",
        (json.dumps(pks), json.dumps([*wordings])),
    )
    return {row[0] for row in rows}


def closed_tasks(db: Database, scope: Scope, sources: Iterable[int]) -> list[tuple[int, int, int]]:
    """Each of these sources with a line, and the commitment on it that is done or dropped."""
    sql, params = notes.within(scope, "n")
    rows = db.all(
        "SELECT source, first_line, n.pk FROM json_each(?) j CROSS JOIN links ON source = j.value"
        " CROSS JOIN notes n ON n.pk = links.note CROSS JOIN tags t ON t.note = n.pk"
        f" WHERE n.kind = 'commitment' AND n.state = 'live' AND first_line AND {sql}"
        " AND t.key = 'status' AND t.value NOT IN ('open', 'blocked', 'dismissed')",
        [json.dumps(list(sources)), *params],
    )
    return [(source, line, note) for source, line, note in rows]


def contested(db: Database, scope: Scope, sources: Iterable[int]) -> list[tuple[int, int]]:
    """Each of these sources with each fact of it that was replaced, or is in dispute."""
    sql, params = notes.within(scope, "n")
    rows = db.all(
        "SELECT DISTINCT source, note FROM json_each(?) j CROSS JOIN links ON source = j.value"
        f" CROSS JOIN notes n ON n.pk = note WHERE n.kind IN ('conclusion', 'insight') AND {sql}"
        " AND (state = 'superseded' OR state = 'live' AND json_extract(data, '$.disputes')"
        " NOTNULL)",
        [json.dumps(list(sources)), *params],
    )
    return [(source, note) for source, note in rows]
