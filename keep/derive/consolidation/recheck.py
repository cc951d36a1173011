"""The request that checks entries against other days' lines.

Days are read one at a time, so an entry is made without sight of the line that may end it.
"""

from datetime import timedelta
from itertools import islice

from keep.core.model import Kind, Note, Scope, estimate_tokens
from keep.derive.commitments.commitment import Commitment
from keep.derive.consolidation.lines import EvidenceLine, lines_of, own_line
from keep.derive.consolidation.related import RelatedLines
from keep.derive.consolidation.request import ConsolidationRequest
from keep.recall.ranker import Ranker
from keep.store import consolidated, links, notes, passages
from keep.store.database import Database

MOST_ENTRIES = 60
LATER, SAME_DAY, EARLIER = 4, 2, 2  # lines for each entry


def next_recheck(
    db: Database, ranker: Ranker, agent: str, tokens: int
) -> ConsolidationRequest | None:
    """An entry on which no other line bears counts as checked, and costs nothing."""
    scope = Scope(agent)
    if not (waiting := consolidated.unchecked(db, scope, MOST_ENTRIES)):
        return None
    found, related = notes.by_pks(db, scope, waiting), RelatedLines(db, ranker, scope, ())
    read: list[int] = []
    entries: list[Note] = []
    lines: dict[int, EvidenceLine] = {}
    for entry in (found[pk] for pk in waiting if pk in found):
        if tokens < 0:
            break
        read += waiting[entry.pk]
        if shown := _lines_for(db, entry, related):
            entries.append(entry)
            lines |= {line.passages[0].pk: line for line in shown}
            tokens -= estimate_tokens(entry.text) + sum(line.tokens for line in shown)
    ordered = sorted(lines.values(), key=lambda line: (line.day, line.source.pk, line.at))
    return ConsolidationRequest.of(db, scope, read, [], ordered, entries)


def _lines_for(db: Database, entry: Note, related: RelatedLines) -> list[EvidenceLine]:
    """Its own line and those that bear on it, or none if there is nothing to decide."""
    is_task = entry.kind == Kind.COMMITMENT
    # A task's last copy says most of how it stands. A fact's first citation holds its quotation.
    first = next(iter(links.evidence(db, entry.scope, entry)), None)
    cited = links.latest(db, entry.scope, entry) if is_task else first
    if not (cited and (source := notes.own(db, entry.scope, cited.id))):
        return []
    in_order = sorted(passages.of_note(db, source), key=lambda passage: passage.first_line)
    if not (own := own_line(entry, [cited], lines_of(in_order, {source.pk: source}))):
        return []
    related.shown = {passage.pk for passage in own.passages}
    next_day = own.day + timedelta(1)
    others = [*islice(related.about(entry.text, since=next_day), LATER)]
    if is_task:
        same_day = related.about(entry.text, own.day, next_day)
        others += islice((line for line in same_day if line.at > own.at), SAME_DAY)
    else:
        others += islice(related.about(entry.text, until=own.day), EARLIER)
    return [own, *others] if others or (is_task and Commitment.of(entry).is_guess) else []
