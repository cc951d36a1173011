"""Small facts about the store as a whole. No note's text belongs here."""

import json
from typing import Any

from keep.store.database import Database


def get(db: Database, key: str, default: Any = None) -> Any:
    value = db.value("SELECT value FROM state WHERE key = ?", (key,))
    return default if value is None else json.loads(value)


def put(db: Database, key: str, value: Any) -> None:
    with db.write():
        db.run("INSERT OR REPLACE INTO state VALUES (?, ?)", (key, json.dumps(value)))


def bump(db: Database, key: str) -> int:
    """Add one to a counter, inside the caller's transaction."""
    sql = "INSERT INTO state VALUES (?, 1) ON CONFLICT DO UPDATE SET value = value + 1"
    return int(db.value(f"{sql} RETURNING value", (key,)))
