"""The passages that bear on a turn, packed into the room that the block has left."""

import os
from collections.abc import Collection, Iterator, Sequence

from keep.core import labels
from keep.core.model import (
    EVIDENCE_KINDS,
    Filter,
    Hit,
    Item,
    Kind,
    Note,
    Scope,
    Turn,
    estimate_tokens,
)
from keep.derive.grounding import stands_in
from keep.ingest.files import file_id
from keep.recall.excerpts import nearest_headings
from keep.recall.ranker import Ranking
from keep.recall.revisions import opponent
from keep.store import knowledge, notes
from keep.store.database import Database
from keep.turn.block import room_beside

WITH_DIGESTS, FOR_THE_UNREAD = 1000, 200  # tokens
MOST_FACTS, MOST_WISHES = 3, 6
FACTS_WITHIN = 1.3  # points of score below the best evidence

_FACTS = Filter(frozenset({Kind.CONCLUSION}), {"subject": []})
_WISHES = Filter(frozenset({Kind.CONCLUSION}), {"when": []})
PASSAGES = Filter(EVIDENCE_KINDS)


def recalled(
    db: Database, turn: Turn, ranking: Ranking, limit: int, offered: Sequence[Item], budget: int
) -> Iterator[Item]:
    """Nothing that the prompt holds already. Passages may claim a third of a crowded block."""
    in_prompt = {file_id(os.path.realpath(path)) for path in turn.shown_files}
    in_prompt |= {item.id for item in offered}
    if turn.live_since is not None:
        in_prompt |= notes.ids_since(db, turn.scope, turn.session, turn.live_since)
    room = max(room_beside(offered, budget), budget // 3)
    if told := sum(estimate_tokens(item.text) for item in offered if item.section == "digests"):
        room = min(room, max(WITH_DIGESTS - told, FOR_THE_UNREAD))
    # Beside a full account, what was digested would only say it again.
    is_full = WITH_DIGESTS - told < FOR_THE_UNREAD
    hits = ranking.hits(limit, PASSAGES, without=in_prompt, tokens=room, unread=is_full)
    if not told or (ranking.signals and ranking.signals.reading.names_several):
        # Digests tell what the facts would, but advice still needs the owner's wishes.
        hits += [*_other_facts(db, turn, ranking, hits, in_prompt)]
    for rank, hit in enumerate(hits):
        value = 0.75 * 0.93**rank
        if hit.kind in (Kind.CONCLUSION, Kind.INSIGHT, Kind.CORRECTION):
            if hit.id not in in_prompt and (note := notes.get(db, turn.scope, hit.id)):
                label = _fact_label(db, turn.scope, note)
                yield Item("facts", hit.id, hit.text, label, hit.date, value, hit.why)
            continue
        heading = nearest_headings(hit.heading)
        text = f"({heading})\n{hit.text}" if heading else hit.text
        label = "or earlier, " * hit.undated + labels.source(hit, hit.lines)
        yield Item("recalled", hit.id, text, label, hit.date, value, hit.why)


def _other_facts(
    db: Database, turn: Turn, ranking: Ranking, shown: Sequence[Hit], known: Collection[str]
) -> Iterator[Hit]:
    """Those that the search for evidence missed. One that restates a shown line adds nothing."""
    said = "\n".join(hit.text for hit in shown)
    found = ranking.bearing(MOST_WISHES + MOST_FACTS, _WISHES, _FACTS, within=FACTS_WITHIN)
    wishes = [hit for hit in found if "lasting" in hit.why]
    facts = [hit for hit in found if "lasting" not in hit.why][:MOST_FACTS]
    for hit in {hit.id: hit for hit in wishes + facts}.values():
        is_new = hit.id not in known and all(hit.id != other.id for other in shown)
        is_own = hit.provenance is not None and hit.provenance.audience == turn.scope.audience
        if is_new and is_own and not stands_in(hit.tags.get("quote", [hit.text])[0], said):
            fact = notes.get(db, turn.scope, hit.id)
            if fact and not opponent(db, fact):  # one side of a dispute would mislead
                yield hit


def _fact_label(db: Database, scope: Scope, fact: Note) -> str:
    if fact.kind == Kind.CORRECTION:
        return labels.source(fact)
    if other := opponent(db, fact):
        return f"{fact.id}, contradicts {other.id}: say so, and ask which is right"
    source = knowledge.origin(db, scope, fact)
    return f"{fact.id}, from {labels.source(*source)}" if source else fact.id
