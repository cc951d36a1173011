"""The commitments that a turn is offered: once, what is due; and then what bears on the message."""

import time
from collections.abc import Iterator
from datetime import date, timedelta

from keep.core import labels
from keep.core.model import Filter, Item, Kind, Scope, Turn
from keep.core.text import shorten
from keep.derive.commitments.commitment import FADES_AFTER, Commitment
from keep.derive.commitments.tracking import is_commitment
from keep.derive.derived import origin
from keep.language.cue import Cue
from keep.recall.ranker import Ranking
from keep.store import knowledge, notes, turns
from keep.store.database import Database

DUE_WITHIN = timedelta(1)
MOST_DUE, MOST_RELEVANT = 5, 2
CLOSE = 2.0  # a task on the same broad subject is no reason to bring it up
MOST_READ = 50
LONGEST = 200

_OPEN = Filter(frozenset({Kind.COMMITMENT}), {"status": ["open"]})
_TAGGED = Filter(frozenset({Kind.NOTE}), {"act": []})
_ASKS_FOR_TASKS = Cue("ASKS_FOR_TASKS")


def agenda(db: Database, turn: Turn, ranking: Ranking, limit: int) -> Iterator[Item]:
    scope, today = turn.scope, date.fromtimestamp(turn.at)
    wants_all = turn.is_unprompted or _ASKS_FOR_TASKS(turn.prompt[:200])
    reasons: dict[str, tuple[Commitment, str, float]] = {}
    for why, value, found in (
        ("due", 0.9, _due(db, scope, today) if wants_all or _is_first(db, turn) else []),
        ("relevant", 0.75, _relevant(db, scope, ranking)),
        ("open", 0.6, _open(db, scope, today) if wants_all else []),
    ):
        for item in found:
            if not item.is_stale(today):
                reasons.setdefault(item.note.id, (item, why, value))
    for rank, (item, why, value) in enumerate([*reasons.values()][:limit]):
        text, label = shorten(item.note.text, LONGEST), commitment_label(db, scope, item, today)
        value *= 0.95**rank
        yield Item("commitments", item.note.id, text, label, item.note.date, value, {why: 1})


def commitment_label(db: Database, scope: Scope, item: Commitment, today: date) -> str:
    status = item.status if item.status != "open" else "" if item.is_confirmed else "unconfirmed"
    remarks = [status, item.timing(today), origin(db, scope, item.note)]
    return ", ".join(filter(None, [labels.short_id(item.note.id), *remarks]))


def _is_first(db: Database, turn: Turn) -> bool:
    """Of its day or its session. A heartbeat has no one to tell, and so does not count."""
    midnight = time.mktime(date.fromtimestamp(turn.at).timetuple())
    return turn.trigger != "user" or not turns.has_talked(db, turn, midnight)


def _due(db: Database, scope: Scope, today: date) -> list[Commitment]:
    """A guess is worth a reminder only where the owner said it, and named the day."""
    pks = [
        *knowledge.open_due(db, scope, today, today + DUE_WITHIN, MOST_READ),
        *knowledge.open_due(db, scope, today - timedelta(1), today - FADES_AFTER, MOST_READ),
        *knowledge.open_tagged(db, scope, MOST_READ),
    ]
    due = [
        item
        for item in _commitments(db, scope, pks)
        if item.due and item.due <= today + DUE_WITHIN
        if item.is_confirmed or item.note.provenance.is_owners
    ]
    return sorted(due, key=lambda item: abs((item.due or today) - today))[:MOST_DUE]


def _relevant(db: Database, scope: Scope, ranking: Ranking) -> list[Commitment]:
    kinds = _OPEN, _TAGGED  # apart, since tagged notes that are closed would crowd out the open
    hits = (hit for where in kinds for hit in ranking.bearing(MOST_RELEVANT, where, within=CLOSE))
    found = (note for hit in hits if (note := notes.get(db, scope, hit.id)))
    items = (Commitment.of(note) for note in found if is_commitment(note, scope))
    return [item for item in items if item.is_open and item.is_confirmed]


def _open(db: Database, scope: Scope, today: date) -> list[Commitment]:
    pks = [
        *knowledge.open_tagged(db, scope, MOST_READ),
        *knowledge.open_since(db, scope, today - FADES_AFTER, MOST_READ),
    ]
    return _commitments(db, scope, pks)


def _commitments(db: Database, scope: Scope, pks: list[int]) -> list[Commitment]:
    found = notes.by_pks(db, scope, pks) if pks else {}
    ordered = (found[pk] for pk in dict.fromkeys(pks) if pk in found)
    return [Commitment.of(note) for note in ordered if is_commitment(note, scope)]
