"""What holds now, in the place of passages that were corrected or replaced."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from keep.core.model import Kind, Note, Scope, State
from keep.core.records import CommitmentRecord, DerivedRecord
from keep.language import likeness
from keep.language.terms import words
from keep.recall.excerpts import Scored
from keep.recall.query import ParsedQuery, Purpose
from keep.store import knowledge, notes, passages
from keep.store.database import Database

LONGEST_CHAIN = 20
LEADING = 3
SETS_A_TASK = 0.6
WHOLLY = 0.4  # a quotation that is this much of a passage is what the passage says
ITS_CLAUSE = 1 / 3  # of the words that a long sentence shares with the fact that goes against it


def corrected(db: Database, scope: Scope, ranked: Sequence[Scored]) -> list[Scored]:
    if not (ranked and (corrections := knowledge.corrections(db, scope))):
        return [*ranked]
    found: list[Scored] = []
    for scored in ranked:
        pk = corrections.get(scored.passage.wording, scored.passage.note)
        if pk == scored.passage.note:
            found.append(scored)
        else:
            found += (s for n in notes.by_pks(db, scope, [pk]).values() for s in _as(db, n, scored))
    return _once(found)


def current(
    db: Database, scope: Scope, ranked: Sequence[Scored], reading: ParsedQuery
) -> list[Scored]:
    """A replaced passage gives way to the fact that replaced it, unless the past is asked for.

    One in dispute brings both sides if it leads the answer to a question. The rest are marked.
    """
    pairs = knowledge.contested(db, scope, {s.passage.note for s in ranked}) if ranked else []
    if not pairs:
        return [*ranked]
    facts, claims = notes.by_pks(db, scope, {pk for _, pk in pairs}), defaultdict(list)
    for source, pk in pairs:
        claims[source].append(facts[pk])
    other_side = cache(lambda pk: _other_side(db, facts[pk]))
    found: list[Scored] = []
    leading = LEADING if reading.purpose in (Purpose.QUESTION, Purpose.INQUIRY) else 0
    for rank, scored in enumerate(ranked):
        shown: Scored | None = scored
        for claim in claims[scored.passage.note]:
            share = _share_quoted(claim, scored.passage.text)
            if not (share and (other := other_side(claim.pk))):
                continue
            if _is_another_clause(scored.passage.text, claim, other):
                continue
            if claim.state != State.LIVE:
                found += _as(db, other, scored)
                marked = _marked(scored, f"no longer so: see {other.id}")
                shown = marked if shown and (reading.asks_of_the_past or share < WHOLLY) else None
            elif rank < leading:
                found += [*_as(db, claim, scored), *_as(db, other, scored)]
                shown = None if share >= WHOLLY else shown
            elif shown:
                shown = _marked(scored, f"contradicted: see {other.id}")
        found += [shown] if shown else []
    return _once(found)


def with_closed_tasks(db: Database, scope: Scope, ranked: Sequence[Scored]) -> list[Scored]:
    """A line that sets a task is marked once that is closed, since its file may never say so."""
    closed = knowledge.closed_tasks(db, scope, {s.passage.note for s in ranked}) if ranked else []
    on_line = {(source, line): pk for source, line, pk in closed}

    def marked(scored: Scored) -> Scored:
        passage = scored.passage
        pk = on_line.get((passage.note, passage.first_line))
        if not (task := pk and notes.by_pks(db, scope, [pk]).get(pk)):
            return scored
        is_ticked = CommitmentRecord.of(task).ticked_in == passage.note
        # A model may have reworded the task, and its line may hold other sentences too.
        sets_it = likeness.overlap({*words(task.text)}, {*words(passage.text)}) >= SETS_A_TASK
        return (
            _marked(scored, f"since {task.tag('status')}") if sets_it and not is_ticked else scored
        )

    return [*map(marked, ranked)]


def successor(db: Database, fact: Note) -> Note | None:
    """What holds in its place, by the word of the owner or a model."""
    note: Note | None = fact
    for _ in range(LONGEST_CHAIN):
        if note is None or note.state != State.SUPERSEDED:
            break
        note = notes.own(db, note.scope, DerivedRecord.of(note).by or "")
    if note is None or note.state != State.LIVE:
        return None
    return note if note.kind == Kind.CORRECTION or DerivedRecord.of(note).confirmed else None


def opponent(db: Database, fact: Note) -> Note | None:
    """The other side of its dispute, while both still stand."""
    id = DerivedRecord.of(fact).disputes
    other = notes.own(db, fact.scope, id) if id else None
    return other if other and other.state == State.LIVE else None


def _other_side(db: Database, claim: Note) -> Note | None:
    return opponent(db, claim) if claim.state == State.LIVE else successor(db, claim)


def _is_another_clause(passage: str, claim: Note, other: Note) -> bool:
    """A long sentence is several passages. A change to one of its matters leaves the rest true."""
    sentence = claim.tag("quote") or claim.text
    if len(words(passage)) >= len(words(sentence)):
        return False
    at_issue = likeness.subject(sentence) & likeness.subject(other.text)
    shared, figures = at_issue & likeness.subject(passage), likeness.figures(passage)
    # The old value may stand apart from most of the words that say what it is of.
    if (
        figures
        and (shared or figures == likeness.figures(sentence))
        and likeness.figures(other.text)
    ):
        return False
    return len(shared) < ITS_CLAUSE * len(at_issue)


def _marked(scored: Scored, remark: str) -> Scored:
    text = f"{scored.passage.text} [{remark}]"
    return scored._replace(passage=scored.passage._replace(text=text))


def _share_quoted(fact: Note, text: str) -> float:
    quote, said = (" ".join(words(each)) for each in (fact.tag("quote") or fact.text, text))
    if not (quote and said and (quote in said or said in quote)):
        return 0
    # A sentence of a few words says one thing, however little of it was quoted.
    return 1 if said.count(" ") < 14 else min(1, len(quote) / len(said))


def _as(db: Database, note: Note, scored: Scored) -> Iterator[Scored]:
    for passage in passages.of_note(db, note):
        yield scored._replace(id=note.id, kind=note.kind, passage=passage)


def _once(ranked: Sequence[Scored]) -> list[Scored]:
    first = {scored.passage.pk: scored for scored in reversed(ranked)}
    return [scored for scored in ranked if first.pop(scored.passage.pk, None)]
