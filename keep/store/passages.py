"""Passages and their keyword index. Ranking holds numbers alone until it asks for `shown`."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from enum import IntFlag
from typing import NamedTuple

from keep.core.errors import StoreError
from keep.core.model import Filter, Kind, Note, Scope
from keep.store import notes, vectors
from keep.store.database import Database


class Trait(IntFlag):
    ASKS = 1
    TELLS_TIME = 2
    BY_OWNER = 4
    BY_ASSISTANT = 8
    FIRST_PERSON = 16
    SPECIFIC = 32
    """It holds a name or a number."""
    REVISES = 64
    """It says that something has changed."""
    SPOKEN = 128
    """It is a message, or a line of a transcript."""
    CODE = 256
    DATA = 512
    """It is part of a file for programs, such as JSON."""
    LASTING = 1024
    """Its speaker tells what they are like."""
    NAMES_A_DAY = 2048
    """Its terms hold the days that it speaks of, such as the one that was then tomorrow."""
    REFERS_BACK = 4096
    UNDATED = 8192
    """Its day is only that on which its file was read."""
    INSTRUCTS = 16384
    """It is an instruction that goes on holding."""
    CONTINUES = 32768
    """It is a later clause of a long sentence."""
    PROCESS = 65536
    """The agent says what it is about to do."""
    LEADS_IN = 131072
    """It only announces what follows it."""
    SENT = 262144
    """It is part of a person's message."""
    PREFERENCE = 524288
    INSTRUCTION = 1048576
    """As a model has set these two down: under the requests that they bear on."""


class Passage(NamedTuple):
    """A row of the table, whose columns the schema explains."""

    pk: int
    note: int
    previous: int
    section: int
    vector: int
    day: int
    tokens: int
    traits: int
    wording: int
    pattern: int
    first_line: int
    last_line: int
    heading: str
    speaker: str
    text: str
    terms: str


NUMBERS = Passage._fields[: Passage._fields.index("first_line")]
"""The columns that ranking keeps in memory."""


class NamedPassage(NamedTuple):
    id: str
    kind: Kind
    passage: Passage


def of_note(db: Database, note: Note) -> list[Passage]:
    rows = db.all("SELECT * FROM passages WHERE note = ? ORDER BY pk", (note.pk,))
    return [Passage(*row) for row in rows]


def last_said(db: Database, note: Note, within_seconds: float) -> Passage | None:
    """The end of the note before this one in its thread, unless the talk had paused."""
    row = db.one(
        "SELECT p.* FROM notes n INDEXED BY notes_by_thread JOIN passages p ON p.note = n.pk"
        " WHERE n.thread = ?1 AND n.agent = ?2 AND n.audience = ?3 AND n.pk < ?4"
        " AND n.created_at BETWEEN ?5 - ?6 AND ?5"
        " ORDER BY n.created_at DESC, n.pk DESC, p.pk DESC LIMIT 1",
        (
            note.thread,
            note.scope.agent,
            note.scope.audience,
            note.pk,
            note.created_at,
            within_seconds,
        ),
    )
    return Passage(*row) if row else None


def last_pk(db: Database) -> int:
    return int(db.value("SELECT seq FROM sqlite_sequence WHERE name = 'passages'") or 0)


def add(db: Database, passages: Sequence[Passage]) -> None:
    db.many(f"INSERT INTO passages VALUES ({', '.join('?' * len(Passage._fields))})", passages)
    # Not a trigger, which would make FTS5 write a segment for each row.
    db.many(
        "INSERT INTO keywords (rowid, terms) VALUES (?, ?)", ((p.pk, p.terms) for p in passages)
    )


def move(db: Database, passages: Iterable[Passage]) -> None:
    """Store the new place of passages whose words are as they were."""
    db.many(
        "UPDATE passages SET (previous, section, day, traits, first_line, last_line)"
        " = (?, ?, ?, ?, ?, ?) WHERE pk = ?",
        (
            (p.previous, p.section, p.day, p.traits, p.first_line, p.last_line, p.pk)
            for p in passages
        ),
    )


def remove(db: Database, pks: Sequence[int]) -> None:
    if pks:
        db.run(f"DELETE FROM passages WHERE pk IN {_LIST}", (json.dumps(pks),))


# Long lists of numbers come as one string, which numpy reads many times faster than rows.


def numbers(db: Database, after: int | None) -> list[str]:
    """Each of NUMBERS, for the notes that changed after a generation, or for all."""
    columns = ", ".join(f"ifnull(group_concat({name}), '')" for name in NUMBERS)
    changed = "" if after is None else f"WHERE note IN ({_CHANGED})"
    return list(db.all(f"SELECT {columns} FROM passages {changed}", [after] * bool(changed))[0])


def changed_notes(db: Database, after: int) -> str:
    return str(db.value(f"SELECT group_concat(pk) FROM ({_CHANGED})", (after,)) or "")


def visible_notes(db: Database, scope: Scope, where: Filter, after: int | None) -> str:
    """The notes that match, of those that changed after a generation, or of all."""
    sql, params = notes.matching(scope, where)
    if after is not None:
        query = f"notes n INDEXED BY notes_by_change WHERE n.changed > ? AND {sql}"
        return str(db.value(f"SELECT group_concat(pk) FROM {query}", [after, *params]) or "")
    return str(db.value(f"SELECT group_concat(pk) FROM notes n WHERE {sql}", params) or "")


def of_ids(db: Database, scope: Scope, ids: Iterable[str]) -> list[int]:
    sql, params = notes.matching(scope)
    rows = db.all(
        "SELECT p.pk FROM json_each(?) j CROSS JOIN notes n ON n.id = j.value"
        f" CROSS JOIN passages p ON p.note = n.pk WHERE {sql}",
        [json.dumps(list(ids)), *params],
    )
    return [row[0] for row in rows]


def holding(db: Database, term: str, after: int) -> str:
    """The passages past a pk that hold a term."""
    phrase = '"' + term.replace('"', '""') + '"'
    sql = "SELECT group_concat(rowid) FROM keywords WHERE keywords MATCH ? AND rowid > ?"
    return str(db.value(sql, (phrase, after)) or "")


def wording(db: Database, pks: Sequence[int]) -> list[tuple[int, str, str]]:
    """The heading and text of passages that the caller knows to be visible."""
    sql = f"SELECT pk, heading, text FROM passages WHERE pk IN {_LIST} ORDER BY pk"
    return [(pk, heading, text) for pk, heading, text in db.all(sql, (json.dumps(pks),))]


def shown(db: Database, scope: Scope, pks: Sequence[int]) -> dict[int, NamedPassage]:
    sql, params = notes.matching(scope, Filter(dotted=True))
    rows = db.all(
        "SELECT n.id, n.kind, p.* FROM json_each(?) j CROSS JOIN passages p ON p.pk = j.value"
        f" CROSS JOIN notes n ON n.pk = p.note WHERE {sql}",
        [json.dumps(pks), *params],
    )
    return {row[2]: NamedPassage(row[0], Kind(row[1]), Passage._make(row[2:])) for row in rows}


def unembedded(db: Database, limit: int, among: Sequence[int] | None = None) -> list[Passage]:
    """A passage for each vector that waits, newest first. For the embedder's eyes only."""
    only = "" if among is None else f"AND v.pk IN {_LIST}"
    rows = db.all(
        "SELECT p.* FROM vectors v CROSS JOIN passages p"
        " ON p.pk = (SELECT pk FROM passages WHERE vector = v.pk)"
        f" WHERE v.serial IS NULL {only} ORDER BY v.day DESC LIMIT ?",
        [limit] if among is None else [json.dumps(among), limit],
    )
    return [Passage(*row) for row in rows]


def sample(db: Database, count: int) -> list[str]:
    """The texts of passages from all over the store. For judging its language only."""
    picked = "SELECT pk FROM vectors ORDER BY hash LIMIT ?"
    sql = f"SELECT text FROM passages WHERE vector IN ({picked}) GROUP BY vector"
    return [row[0] for row in db.all(sql, (count,))]


def purge(db: Database) -> None:
    """Leave no trace of removed passages: FTS5 keeps their terms until its segments merge."""
    with db.write():
        vectors.sweep(db)
        db.run("INSERT INTO keywords (keywords) VALUES ('rebuild')")


def check(db: Database) -> list[str]:
    tests = {
        "passages of notes that are not live": "notes n ON n.pk = p.note WHERE n.state != 'live'",
        "passages that have lost their vector": "vectors v ON v.pk = p.vector WHERE v.pk IS NULL",
    }
    counts = {
        problem: db.value(f"SELECT count(*) FROM passages p LEFT JOIN {test}")
        for problem, test in tests.items()
    }
    problems = [f"{count} {problem}" for problem, count in counts.items() if count]
    with db.write():
        try:
            db.run("INSERT INTO keywords (keywords, rank) VALUES ('integrity-check', 1)")
        except StoreError as error:
            if getattr(error.__cause__, "sqlite_errorcode", None) != sqlite3.SQLITE_CORRUPT_VTAB:
                raise
            problems.append("the keyword index does not match the passages")
    return problems


_LIST = "(SELECT value FROM json_each(?))"
_CHANGED = "SELECT pk FROM notes WHERE changed > ?"
