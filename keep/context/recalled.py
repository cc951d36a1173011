"""The passages and learnings that bear on a turn."""

import os
from collections.abc import Iterator

from keep import labels
from keep.ingest.files import file_id
from keep.model import Filter, Hit, Item, Kind, Turn
from keep.recall.ranker import Ranking
from keep.store import notes
from keep.store.database import Database

PASSAGES = Filter(frozenset({Kind.FILE, Kind.NOTE, Kind.MESSAGE, Kind.CONCLUSION}))
LEARNINGS = [Filter(tags={key: ["learning"]}) for key in ("type", "kind")]


def recalled(db: Database, turn: Turn, ranking: Ranking, limit: int) -> Iterator[Item]:
    learnings = [hit for where in LEARNINGS for hit in ranking.hits(limit, where)]
    for rank, hit in enumerate(learnings):
        yield _item("learnings", hit, 0.8 * 0.85**rank)
    in_prompt = {file_id(os.path.realpath(path)) for path in turn.shown_files}
    in_prompt |= {hit.id for hit in learnings} | _live_messages(db, turn)
    hits = [hit for hit in ranking.hits(2 * limit, PASSAGES) if hit.id not in in_prompt]
    for rank, hit in enumerate(hits):
        yield _item("recalled", hit, 0.75 * 0.93**rank)


def _live_messages(db: Database, turn: Turn) -> set[str]:
    if turn.live_since is None:
        return set()
    return notes.ids_since(db, turn.scope, turn.session, turn.live_since)


def _item(section: str, hit: Hit, value: float) -> Item:
    label = labels.source(hit.id, hit.kind, hit.tags, hit.lines)
    return Item(section, hit.id, hit.text, label, hit.date, value, hit.why)
