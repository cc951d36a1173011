"""Which passages consolidation has still to read, and which entries to check again."""

import json
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from keep.core.model import Note, Scope
from keep.store.database import Database
from keep.store.passages import Passage, Trait

# People's own words, and the logs, notes and replies that the agent wrote for its owner.
_UNREAD = f"""
    FROM notes n CROSS JOIN passages p ON p.note = n.pk
    WHERE n.kind IN ('message', 'note', 'file') AND n.state = 'live' AND n.agent = :agent
    AND n.id NOT GLOB '.*' AND n.id != 'reflection'
    AND (n.speaker IN ('owner', 'guest') AND n.route IN ('typed', 'transcribed')
        OR n.speaker = 'agent' AND n.route != 'delegated' AND n.audience = 'owner')
    AND (n.kind != 'file' OR n.id LIKE '%.md'
        AND (n.id LIKE '%/memory/%' OR n.id LIKE '%/memory.md' OR NOT p.traits & {Trait.UNDATED}))
    AND (n.kind != 'message' OR n.created_at <= :until)
    AND NOT p.traits & {Trait.CODE | Trait.DATA}
    AND p.pk NOT IN (SELECT passage FROM consolidated)
"""
# Open commitments and a model's undisputed facts, once their day is over, unless the owner has
# reworded them. The `+` makes SQLite find a tag by its note, and not by its key.
_UNCHECKED = """
    FROM notes n CROSS JOIN passages p ON p.note = n.pk
    WHERE n.kind IN ('commitment', 'conclusion') AND n.state = 'live' AND n.agent = :agent
    AND n.audience = 'owner' AND n.date < :today AND json_extract(n.data, '$.edited') IS NOT 1
    AND EXISTS (SELECT 1 FROM tags WHERE note = n.pk AND (+key = 'status' AND value = 'open'
        OR +key = 'quote' AND json_extract(n.data, '$.disputes') IS NULL))
    AND p.pk NOT IN (SELECT passage FROM consolidated)
"""


class Sitting(NamedTuple):
    """One day of one conversation, or of the logs."""

    audience: str
    thread: str | None
    day: int
    undated: bool


def newest(db: Database, scope: Scope, until: float) -> Sitting | None:
    """Of any of the agent's audiences. Files with no date come last."""
    row = db.one(
        f"SELECT n.audience, n.thread, p.day, p.traits & {Trait.UNDATED} AS undated {_UNREAD}"
        " ORDER BY undated, p.day DESC, n.created_at DESC LIMIT 1",
        {"agent": scope.agent, "until": until},
    )
    return Sitting(*row) if row else None


def unread(db: Database, scope: Scope, sitting: Sitting, until: float, limit: int) -> list[Passage]:
    """In the order in which they were said or written."""
    rows = db.all(
        f"SELECT p.* {_UNREAD} AND n.audience = :audience AND n.thread IS :thread"
        f" AND p.day = :day AND p.traits & {Trait.UNDATED} = :undated"
        " ORDER BY n.created_at, n.pk, p.first_line, p.pk LIMIT :limit",
        {"agent": scope.agent, "until": until, "limit": limit, **sitting._asdict()},
    )
    return [Passage(*row) for row in rows]


def unchecked(db: Database, scope: Scope, limit: int) -> dict[int, list[int]]:
    """By an entry's pk, its unread passages. Tasks come together, so that a model sees copies."""
    rows = db.all(
        f"SELECT n.pk, json_group_array(p.pk) {_UNCHECKED}"
        " GROUP BY n.pk ORDER BY n.kind, n.date DESC, n.pk LIMIT :limit",
        {"agent": scope.agent, "today": str(date.today()), "limit": limit},
    )
    return {pk: json.loads(unread) for pk, unread in rows}


def count_unread(db: Database, scope: Scope) -> int:
    sql = f"SELECT (SELECT count(*) {_UNREAD}) + (SELECT count(*) {_UNCHECKED})"
    return int(db.value(sql, {"agent": scope.agent, "until": 1e12, "today": str(date.today())}))


def are_unread(db: Database, pks: list[int]) -> bool:
    """Whether all of them are still there, and still unread."""
    count = db.value(
        "SELECT count(*) FROM json_each(?) j JOIN passages p ON p.pk = j.value"
        " WHERE p.pk NOT IN (SELECT passage FROM consolidated)",
        (json.dumps(pks),),
    )
    return bool(count == len(pks))


def read_among(db: Database, pks: list[int]) -> set[int]:
    sql = "SELECT passage FROM consolidated WHERE passage IN (SELECT value FROM json_each(?))"
    return {row[0] for row in db.all(sql, (json.dumps(pks),))}


def mark(db: Database, pks: Iterable[int]) -> None:
    sql = "INSERT OR IGNORE INTO consolidated SELECT pk FROM passages WHERE pk = ?"
    db.many(sql, ((pk,) for pk in pks))


def mark_entries(db: Database, entries: Iterable[Note]) -> None:
    sql = "INSERT OR IGNORE INTO consolidated SELECT pk FROM passages WHERE note = ?"
    db.many(sql, ((note.pk,) for note in entries))


def mark_digested(db: Database, digests: Iterable[Note]) -> None:
    """For digests from elsewhere: their day's lines were read, up to the last that they cite."""
    db.many(
        "INSERT OR IGNORE INTO consolidated SELECT p.pk FROM links JOIN passages p"
        " ON p.note = source WHERE links.note = ? AND p.day = ?"
        " AND p.first_line <= links.last_line",
        ((note.pk, note.date.toordinal()) for note in digests),
    )
