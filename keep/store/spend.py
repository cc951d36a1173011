"""Model tokens by day. They belong to the whole store, and hold no text, so they have no scope."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from keep.store.database import Database


@dataclass(frozen=True)
class Spend:
    day: date
    model: str
    tokens: int
    estimated: int
    paid: bool


def add(db: Database, items: Iterable[Spend]) -> None:
    with db.write():
        db.many(
            "INSERT INTO spend (day, model, tokens, estimated, paid) VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE"
            " SET tokens = tokens + excluded.tokens, estimated = estimated + excluded.estimated",
            [(it.day.isoformat(), it.model, it.tokens, it.estimated, it.paid) for it in items],
        )


def on(db: Database, day: date) -> list[Spend]:
    rows = db.all("SELECT * FROM spend WHERE day = ?", (day.isoformat(),))
    return [
        Spend(day, row["model"], row["tokens"], row["estimated"], bool(row["paid"])) for row in rows
    ]
