"""What a turn is told of its speaker, and the learnings that bear on it."""

import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from keep.core.model import Item, Kind, Note, Turn, estimate_tokens
from keep.core.selector import Candidate, select
from keep.derive.derived import label_of
from keep.derive.people import LEARNINGS, about
from keep.ingest.files import file_id
from keep.recall.ranker import Ranking
from keep.store import knowledge, notes
from keep.store.database import Database

MOST_STANDING, STANDING_TOKENS = 6, 110
MOST_LEARNINGS = 2


def speaker(db: Database, turn: Turn, ranking: Ranking, limit: int) -> Iterator[Item]:
    """What bears on every reply: their name, their hard limits, how they want to be answered.

    The rest of a card repeats its sources, which are recalled when they are relevant.
    """
    if turn.trigger != "user":
        return
    where = replace(about(turn.sender.id), tags={"standing": []})
    own = (
        note
        for note in notes.select(db, turn.scope, where, order="date")
        if note.scope == turn.scope
        if note.tag("peer") == turn.sender.id or "standing" in note.user_tags
    )
    unknown = (note for note in own if not _is_in_prompt(db, turn, note))
    newest = [*islice(unknown, MOST_STANDING)]
    costs = [Candidate(-rank, estimate_tokens(note.text)) for rank, note in enumerate(newest)]
    for rank in select(costs, STANDING_TOKENS):
        note = newest[rank]
        yield Item("people", note.id, note.text, note.id, note.date, 0.85 * 0.95**rank)


def learnings(db: Database, turn: Turn, ranking: Ranking, limit: int) -> Iterator[Item]:
    for rank, hit in enumerate(ranking.bearing(MOST_LEARNINGS, *LEARNINGS)):
        note = notes.get(db, turn.scope, hit.id)
        if note is None or note.scope.audience != turn.scope.audience:
            continue
        if not _is_in_prompt(db, turn, note):
            label = label_of(db, turn.scope, note, hit.lines)
            yield Item("learnings", hit.id, hit.text, label, hit.date, 0.8 * 0.85**rank, hit.why)


def _is_in_prompt(db: Database, turn: Turn, note: Note) -> bool:
    """Whether the model can read the note, or its source, already."""
    origin = None if note.kind == Kind.FILE else knowledge.origin(db, turn.scope, note)
    source = origin.source if origin else None
    id = source.id if source else note.id
    if source and source.kind == Kind.MESSAGE and turn.live_since is not None:
        return id in notes.ids_since(db, turn.scope, turn.session, turn.live_since)
    return id in {file_id(os.path.realpath(path)) for path in turn.shown_files}
