"""The one door by which notes change: policy, masking, versions, passages and jobs."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from itertools import islice
from typing import Any

from keep.core.errors import BadInput, Blocked, NotFound
from keep.core.model import (
    NOBODY,
    RECORDS,
    SOURCE_KINDS,
    Draft,
    Kind,
    Note,
    Scope,
    State,
    Tags,
    digest,
)
from keep.core.provenance import Provenance, Route
from keep.core.records import Record, SourceRecord
from keep.core.text import MAX_TEXT_BYTES, MB, shorten
from keep.ingest.forgotten import Forgotten, is_blank
from keep.ingest.front_matter import front_matter
from keep.ingest.passages import found_by, index_note
from keep.policy.injected import strip_block
from keep.policy.rules import Facts, Policy, classified
from keep.policy.secrets import mask
from keep.store import events, jobs, links, notes, versions
from keep.store.database import Database

Listener = Callable[[Note, Note | None], None]
"""Told of a note and what it was before, inside the transaction that changed it."""

SOURCES = {Kind.NOTE: "put", Kind.FILE: "put", Kind.INTENTIONS: "put", Kind.MESSAGE: "capture"}
CLASSIFIED = frozenset({Kind.NOTE, Kind.MESSAGE, Kind.INSIGHT, Kind.CONCLUSION, Kind.PLAYBOOK})


def id_for(text: str) -> str:
    return f"%{digest(text)[:12]}"


class Writer:
    def __init__(self, db: Database, policy: Policy) -> None:
        self._db, self.policy = db, policy
        self._forgotten: dict[str, tuple[int, Forgotten]] = {}
        self.listeners: list[Listener] = []

    def put(self, scope: Scope, draft: Draft, **facts: Any) -> Note:
        """Store a draft, as a new version if it differs. `facts` are for the policy to judge."""
        source = facts.setdefault("source", SOURCES.get(draft.kind, "derived"))
        draft = self._cleaned(scope, draft, on_purpose=source == "put" and draft.kind != Kind.FILE)
        assert draft.id
        stored = notes.own(self._db, scope, draft.id)
        if draft.kind in CLASSIFIED or not stored or stored.text != draft.text:
            draft = self._judged(scope, draft, facts)
        with self._db.write():
            old = notes.own(self._db, scope, draft.id or "")
            whose = replace(self._provenance(scope, draft, old), audience=scope.audience)
            note = self._save(_drafted(scope, draft, old, whose), old, draft=draft, at=draft.at)
            if old is None or old.text != note.text:
                about = {key: note.tag(key) for key in ("memory_type", "scene")}
                about |= {"id": note.id, "kind": note.kind, "source": source}
                events.add(self._db, scope, "on_memory_store", about, _turn(draft))
        return note

    def offer(self, scope: Scope, draft: Draft, **facts: Any) -> Note | None:
        """Like `put`, for what keep captures or derives: None if it is kept out."""
        try:
            return self.put(scope, draft, **facts)
        except Blocked:
            return None

    def tag(self, note: Note, tags: Tags) -> Note:
        """Replace the user's values of these keys. A key with no values is removed."""

        def change(old: Note) -> Note:
            found = {key: values for key, values in old.found_tags.items() if key not in tags}
            return _with_tags(old, old.user_tags | self._masked(tags), found)

        return self._change(note, change)

    def amend(self, note: Note, **changes: Any) -> Note:
        """Change these fields of the note's record, as it now stands."""
        return self._change(note, lambda old: replace(old, record=replace(old.record, **changes)))

    def set_state(self, note: Note, state: State) -> Note:
        return self._change(note, lambda old: replace(old, state=state))

    def rename(self, note: Note, id: str) -> Note:
        return self._change(note, lambda old: replace(old, id=id))

    def revert(self, note: Note) -> Note:
        """Undo a deletion, or step back a version. What is left behind stays in history."""
        with self._db.write():
            old = self._current(note)
            if old.state != State.LIVE:
                return self.set_state(old, State.LIVE)
            if old.undo is None:
                raise BadInput(f"{old.id} has no earlier version. `keep del` removes it.")
            past = next(islice(versions.history(self._db, old), old.version - old.undo, None))
            new = _with_tags(replace(old, text=past.text), past.user_tags, past.found_tags)
            return self._save(replace(new, undo=past.undo, provenance=past.provenance), old)

    def clean(self, scope: Scope, text: str, id: str = "") -> str:
        """Text that is fit to be stored or sent: no secret, no block, nothing forgotten."""
        return self.forgotten(scope).redact(mask(strip_block(text)), id)

    def forgotten(self, scope: Scope) -> Forgotten:
        erasures = notes.erasures(self._db)
        if self._forgotten.get(scope.agent, (None,))[0] != erasures:
            self._forgotten[scope.agent] = (erasures, Forgotten(self._db, scope))
        return self._forgotten[scope.agent][1]

    def _cleaned(self, scope: Scope, draft: Draft, on_purpose: bool) -> Draft:
        """A user who types a forgotten thing again means it. Nothing else brings it back."""
        if scope.audience == NOBODY:
            raise Blocked("keep cannot tell who is speaking, so it stores nothing of this turn.")
        _check_text(draft.text, draft.id or "", *_strings(draft.tags))
        if on_purpose:
            text = mask(strip_block(draft.text))
        else:
            text = self.clean(scope, draft.text, draft.id or "")
        if draft.kind != Kind.FILE:
            text = text.strip("\n").rstrip()
        id = draft.id or id_for(text)
        if on_purpose and "@V{" in id.upper():
            raise BadInput(f"{id} is how a past version is named. Choose an id without @V.")
        if on_purpose and not text.strip():
            raise BadInput("There is no text to store. Give some.")
        emptied = is_blank(text) and draft.kind != Kind.FILE
        if not on_purpose and (emptied or self.forgotten(scope).covers("id", id)):
            raise Blocked("It is empty, or it was forgotten.")
        found = self._masked(draft.found_tags)
        if not scope.is_owner:
            found["audience"] = [scope.audience]  # so that the owner is told where it is from
        elif draft.kind in (Kind.FILE, Kind.NOTE):
            found = front_matter(text)[0] | found
        return replace(draft, id=id, text=text, tags=self._masked(draft.tags), found_tags=found)

    def _judged(self, scope: Scope, draft: Draft, given: dict[str, Any]) -> Draft:
        if draft.kind == Kind.FILE:
            return draft  # put on purpose, and of too many types and scenes to name one
        tags = draft.found_tags | draft.tags
        given = {key: tags[key][0] for key in ("memory_type", "scene") if tags.get(key)} | given
        facts = classified(Facts(draft.text, **given))
        labels = {"memory_type": facts.memory_type, "scene": facts.scene}
        verdict = self.policy.judge(facts)
        if not verdict.keep:
            about = {"rule": verdict.rule, "reason": verdict.reason, "source": facts.source}
            about |= labels | {"text": "" if verdict.withholds else shorten(draft.text, 200)}
            whose = {"sender": facts.sender, "session": draft.thread}
            events.add(self._db, scope, "on_policy_block", about | whose, _turn(draft))
            raise Blocked(f"The rule {verdict.rule!r} keeps this out. {verdict.reason}")
        if draft.kind not in CLASSIFIED:
            return draft
        return replace(draft, found_tags=draft.found_tags | {k: [v] for k, v in labels.items()})

    def _provenance(self, scope: Scope, draft: Draft, old: Note | None) -> Provenance:
        if old and old.text == draft.text and old.provenance.is_owners:
            return old.provenance  # whoever repeats the owner's words, the owner said them
        if draft.provenance:
            return draft.provenance
        if draft.kind == Kind.FILE:
            return Provenance.of_agent(scope.agent, Route.FILE)
        if draft.kind in SOURCE_KINDS:
            # To correct a message or a file does not make the rest of it one's own.
            is_correction = old is not None and old.kind in (Kind.MESSAGE, Kind.FILE)
            return old.provenance if old and is_correction else Provenance.of(scope.audience)
        source = notes.get(self._db, scope, draft.evidence[0].id) if draft.evidence else old
        return source.provenance if source else Provenance.of_agent(scope.agent, Route.TOOL)

    def _current(self, note: Note) -> Note:
        if current := notes.by_pks(self._db, note.scope, [note.pk]).get(note.pk):
            return current
        raise NotFound(f"{note.id} has just been erased.")

    def _change(self, note: Note, change: Callable[[Note], Note]) -> Note:
        with self._db.write():
            old = self._current(note)
            return self._save(change(old), old)

    def _save(
        self, note: Note, old: Note | None, draft: Draft | None = None, at: float | None = None
    ) -> Note:
        if old and (note.text, note.tags) != (old.text, old.tags):
            versions.add(self._db, old.pk, old.version, old.current, note.text)
            undo = old.version if note.undo == old.undo else note.undo
            note = replace(note, version=old.version + 1, undo=undo, updated_at=at or time.time())
        if note != old:
            note = replace(note, pk=notes.save(self._db, note))
        if draft and draft.evidence:
            links.replace(self._db, note, draft.evidence)
        if old is None or _indexed(note) != _indexed(old):
            index_note(self._db, note, anew=bool(old and old.provenance != note.provenance))
            jobs.enqueue(self._db, "embed")
        if note != old:
            for listener in self.listeners:
                listener(note, old)
        return note

    @staticmethod
    def _masked(tags: Tags) -> Tags:
        """With its key, since `password=…` is a secret where the value alone is just a word."""
        return {
            key: [mask(f"{key}={value}").removeprefix(f"{key}=") for value in values]
            for key, values in tags.items()
        }


def _drafted(scope: Scope, draft: Draft, old: Note | None, provenance: Provenance) -> Note:
    assert draft.id
    at = draft.at or time.time()
    day = draft.date or (old.date if old and old.text == draft.text else date.fromtimestamp(at))
    old = old or Note(
        pk=0,
        id=draft.id,
        scope=scope,
        kind=draft.kind,
        state=State.LIVE,
        text="",
        tags={},
        version=1,
        date=day,
        created_at=at,
        updated_at=at,
        thread=draft.thread,
        record=Record(),
        user_tags={},
        provenance=provenance,
    )
    # A correction typed over a derived note or a message leaves it what it is.
    corrected = draft.kind == Kind.NOTE and old.kind != Kind.NOTE
    if corrected and old.kind in SOURCE_KINDS - {Kind.INTENTIONS}:
        day = old.date
    note = replace(
        old,
        kind=old.kind if corrected else draft.kind,
        state=State.LIVE,
        text=draft.text,
        date=day,
        record=draft.record or old.record,
        provenance=provenance,
    )
    note = replace(note, record=RECORDS[note.kind].of(note))
    found = old.found_tags if corrected else draft.found_tags
    return _with_tags(note, old.user_tags | draft.tags, found)


def _indexed(note: Note) -> tuple[object, ...]:
    """All that its passages depend on."""
    return note.text, note.date, note.state, note.provenance, found_by(note)


def _with_tags(note: Note, user: Tags, found: Tags) -> Note:
    tags = {key: values for key, values in (found | user).items() if values}
    return replace(note, tags=tags, user_tags={key: tags[key] for key in user if key in tags})


def _turn(draft: Draft) -> str | None:
    return draft.record.turn if isinstance(draft.record, SourceRecord) else None


def _strings(tags: Tags) -> Iterable[str]:
    return (text for key, values in tags.items() for text in (key, *values))


def _check_text(*texts: str) -> None:
    try:
        size = sum(len(text.encode()) for text in texts)
    except UnicodeEncodeError as error:
        raise BadInput("The text is not valid Unicode. Give it as UTF-8.") from error
    if size > MAX_TEXT_BYTES:
        raise BadInput(f"The note is over the limit of {MAX_TEXT_BYTES // MB} MB. Split it.")
