"""Reads keep's own exports and the original keep's, all or nothing."""

import time
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from keep.core.errors import BadInput
from keep.core.model import (
    INTENTIONS_ID,
    RECORDS,
    SOURCE_KINDS,
    Draft,
    Evidence,
    Kind,
    Note,
    Peer,
    Scope,
    State,
    Tags,
    Turn,
    Version,
    digest,
)
from keep.core.provenance import Provenance
from keep.ingest import rewriting
from keep.ingest.forgotten import is_blank, name_in
from keep.ingest.passages import index_note
from keep.ingest.tags import as_tags
from keep.language.dates import date_in
from keep.memory.engine import Engine
from keep.memory.transfer import shapes
from keep.memory.transfer.exporting import own_notes
from keep.store import (
    arms,
    consolidated,
    events,
    files,
    jobs,
    journal,
    learning,
    links,
    notes,
    state,
    tombstones,
    turns,
)
from keep.store.database import Database

Stored = list[tuple[Note, shapes.ExportedNote]]


@dataclass
class Imported:
    imported: int = 0
    skipped: int = 0
    """Already here, or forgotten here."""
    cut_short: list[str] = field(default_factory=list)
    """Notes of which the original exported only a summary, and whose file is not here."""
    tombstones_left_out: int = 0
    updated: int = 0
    """Already here, and changed in the export since."""


def parse(text: str, name: str) -> shapes.Export:
    try:
        export = shapes.Export.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise BadInput(
            f"{name} is not a keep export ({place + ': ' if place else ''}{first['msg']})."
            " Make one with `keep data export`."
        ) from error
    if export.version > shapes.FORMAT_VERSION:
        raise BadInput(f"{name} has export format {export.version}, which is newer. Upgrade keep.")
    return export


def import_export(engine: Engine, scope: Scope, export: shapes.Export, replacing: bool) -> Imported:
    """The original's notes go to `scope`. keep's own go back to their agents and audiences."""
    db, result = engine.db, Imported()
    # What a replacing import erases is in its backup, and not in the journal.
    with db.write() if replacing else journal.change(db, scope, "import"):
        if replacing:
            agents = {doc.keep.scope.agent if doc.keep else scope.agent for doc in export.documents}
            _clear(db, agents or {scope.agent})
        stored = []
        for document in export.documents:
            if note := _store(engine, scope, document):
                stored.append((note, document))
            else:
                result.updated += _update(engine, scope, document)
        result.imported = len(stored)
        result.skipped = len(export.documents) - len(stored) - result.updated
        for note, document in stored:
            links.replace(db, note, document.keep.evidence if document.keep else ())
        stored = _with_provenance(engine, stored)
        for note, document in stored:
            if not document.keep:
                _finish_original(engine, note, document, result)
        consolidated.mark_digested(db, (note for note, _ in stored if note.kind == Kind.DIGEST))
        _restore_turn_log(db, export.keep)
        result.tombstones_left_out = _restore_tombstones(db, export.keep)
        _restore_learners(db, export.keep)
    return result


def _with_provenance(engine: Engine, stored: Stored) -> Stored:
    """Older exports do not say whose words a note holds."""
    lacking = {note.pk: note for note, doc in stored if not (doc.keep and doc.keep.provenance)}
    for scope in {Scope(note.scope.agent) for note in lacking.values()}:
        pks = [pk for pk, note in lacking.items() if note.scope.agent == scope.agent]
        engine.upgrade.imported(scope, pks)
        for pk, note in notes.by_pks(engine.db, scope, pks).items():
            index_note(engine.db, note, anew=note.provenance != lacking[pk].provenance)
            lacking[pk] = note
    return [(lacking.get(note.pk, note), document) for note, document in stored]


def _clear(db: Database, agents: set[str]) -> None:
    for scope in map(Scope, agents):
        rewriting.erase(db, own_notes(db, scope.agent))
        turns.erase(db, [turn.pk for turn in turns.recent(db, scope)])
        events.erase(db, [event.pk for event in events.recent(db, scope)])
        arms.erase(db, scope, arms.of(db, scope))
        learning.mark_all_unread(db, scope)
        jobs.enqueue(db, "skillbook", scope)
        for path in files.under(db, scope):
            files.remove(db, scope, path)


def _store(engine: Engine, scope: Scope, document: shapes.ExportedNote) -> Note | None:
    id, updated = document.id, _seconds(document.updated_at or document.created_at)
    extras = document.keep or _guessed(scope, document, updated)
    scope, clean = extras.scope, partial(engine.writer.clean, extras.scope, id=id)
    forgotten = engine.writer.forgotten(scope)
    erased = forgotten.covers("id", id) or forgotten.lines(name_in(id))
    emptied = document.summary.strip() and is_blank(clean(document.summary))
    bundled = document.keep is None and document.tags.get("category") == "system"
    if erased or emptied or bundled or notes.own(engine.db, scope, id):
        return None
    past = sorted(document.versions, key=lambda version: -version.version)
    count = len(past) + 1
    history = [_version(0, count, document, extras, updated)]
    for offset, each in enumerate(past, 1):
        version = _version(offset, count, each, each.keep, _seconds(each.created_at))
        if each.keep and each.keep.between:
            (head, tail), newer = each.keep.between, history[-1].text
            end = newer[max(head, len(newer) - tail) :]
            version = replace(version, text=newer[:head] + version.text + end)
        history.append(version)
    note = Note(
        pk=0,
        id=id,
        scope=scope,
        kind=extras.kind,
        state=extras.state,
        text="",  # the text and the tags come from the history
        tags={},
        user_tags={},
        version=count,
        date=extras.date,
        created_at=_seconds(document.created_at),
        updated_at=updated,
        thread=extras.thread,
        record=RECORDS[extras.kind].parse(extras.data),
        provenance=replace(history[0].provenance, audience=scope.audience),
        undo=history[0].undo,
    )
    note = rewriting.write_whole(engine.db, note, history, clean)
    if note.kind == Kind.FILE and (
        seen := extras.file_digest if document.keep else digest(note.text)
    ):
        files.save(engine.db, scope, id.removeprefix("file://"), files.FileState("", seen))
    return note


def _update(engine: Engine, scope: Scope, document: shapes.ExportedNote) -> bool:
    """As a new version, unless the note here was changed later."""
    updated = _seconds(document.updated_at or document.created_at)
    extras = document.keep or _guessed(scope, document, updated)
    if (here := notes.own(engine.db, extras.scope, document.id)) is None:
        return False
    theirs = _version(0, 1, document, extras, updated)
    text = engine.writer.clean(here.scope, theirs.text, here.id)
    is_summary = not document.keep and here.kind == Kind.FILE
    if is_summary or is_blank(text) or updated < here.updated_at - 0.001:
        return False
    dropped: Tags = {key: [] for key in here.user_tags if key not in theirs.user_tags}
    draft = Draft(
        text,
        here.id,
        here.kind,
        dropped | theirs.user_tags,
        theirs.found_tags if document.keep else here.found_tags,
        extras.date if document.keep else None,
        at=updated,
        record=RECORDS[here.kind].parse(extras.data) if document.keep else None,
        provenance=extras.provenance or here.provenance,
    )
    differs = (text, theirs.user_tags) != (here.text, here.user_tags)
    if document.keep and here.kind not in SOURCE_KINDS:
        differs = differs or theirs.found_tags != here.found_tags
    now = (differs and engine.writer.offer(here.scope, draft, source="put")) or here
    if document.keep and extras.state != State.LIVE and now.state == State.LIVE:
        now = engine.writer.set_state(now, extras.state)
    return now != here


def _guessed(scope: Scope, document: shapes.ExportedNote, updated: float) -> shapes.NoteExtras:
    id, kind, day = document.id, Kind.NOTE, date.fromtimestamp(updated)
    if "@P{" in id:
        kind = Kind.PART
    elif id.startswith("file://"):
        kind, day = Kind.FILE, date_in(id.rpartition("/")[2]) or day
    elif id == INTENTIONS_ID:
        kind = Kind.INTENTIONS
    return shapes.NoteExtras(scope=scope, kind=kind, state=State.LIVE, date=day)


def _version(
    offset: int, count: int, text: shapes.Text, extras: shapes.VersionExtras | None, at: float
) -> Version:
    ours = extras is not None and "undo" in extras.model_fields_set
    given = {k: v for k, v in text.tags.items() if v is not None and (ours or k[:1] != "_")}
    tags = as_tags({k: [*map(str, v)] if isinstance(v, list) else str(v) for k, v in given.items()})
    found = {key: tags.pop(key) for key in (extras.found if extras else ()) if key in tags}
    before = count - offset - 1
    undo = extras.undo if extras and ours else before
    whose = (extras and extras.provenance) or Provenance()
    return Version(offset, text.summary, tags, found, at, min(undo or 0, before) or None, whose)


def _finish_original(
    engine: Engine, note: Note, document: shapes.ExportedNote, result: Imported
) -> None:
    for listener in engine.writer.listeners:
        listener(note, None)
    path = Path(note.id.removeprefix("file://"))
    length = str(document.tags.get("_content_length", ""))
    if length.isdecimal() and int(length) > len(document.summary):
        is_here = note.kind == Kind.FILE and path.is_absolute() and path.is_file()
        if not is_here or engine.files.put(note.scope, [path]).problems:
            result.cut_short.append(note.id)
    for part in document.parts:  # their line numbers are the original's guesses, and are left out
        fields = part.model_dump(exclude={"part_num"})
        theme = shapes.ExportedNote(id=f"{note.id}@P{{{part.part_num}}}", **fields)
        if stored := _store(engine, note.scope, theme):
            links.replace(engine.db, stored, [Evidence(note.id)])


def _restore_turn_log(db: Database, extras: shapes.StoreExtras) -> None:
    """The turn log is a record of one store, so it goes only where there is none yet."""
    agents = {record.turn.scope.agent for record in extras.turns}
    agents |= {event.scope.agent for event in extras.events}
    fresh = {
        agent
        for agent in agents
        if not (turns.recent(db, Scope(agent), 1) or events.recent(db, Scope(agent), 1))
        and not tombstones.of(db, Scope(agent))
    }
    for record in extras.turns:
        if (old := record.turn).scope.agent in fresh:
            turn = Turn(old.id, old.scope, old.session, old.at, sender=Peer(old.sender))
            turn = replace(turn, channel=old.channel, trigger=old.trigger, parent=old.parent)
            logged = replace(old, pk=turns.start(db, turn).pk)
            turns.save(db, logged)
            turns.save_items(db, logged, record.items)
            if record.run:
                arms.add_run(db, logged, record.run)
    for event in extras.events:
        if event.scope.agent in fresh:
            events.add(db, event.scope, event.type, event.data, event.turn, event.at)


def _restore_tombstones(db: Database, extras: shapes.StoreExtras) -> int:
    """Gives the number left out: a store has one salt, and a hash cannot be salted anew."""
    stones = [(agent, stone) for agent, stones in extras.tombstones.items() for stone in stones]
    if not (stones and extras.salt):
        return 0
    if tombstones.exist(db) and state.get(db, "salt") != extras.salt:
        return len(stones)
    state.put(db, "salt", extras.salt)
    for agent, stone in stones:
        tombstones.add(db, Scope(agent), stone)
    notes.mark_erasure(db)
    return 0


def _restore_learners(db: Database, extras: shapes.StoreExtras) -> None:
    """An arm that this store knows keeps its own record."""
    for agent, exported in extras.arms.items():
        known = arms.of(db, Scope(agent))
        arms.save(db, Scope(agent), (arm for arm in exported if arm.id not in known))
    for agent, marks in extras.learned.items():
        learning.add_marks(db, Scope(agent), marks)
        jobs.enqueue(db, "skillbook", Scope(agent))


def _seconds(moment: datetime | None) -> float:
    return moment.timestamp() if moment else time.time()
