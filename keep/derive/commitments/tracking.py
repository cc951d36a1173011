"""Keeps the list of commitments true to the notes that speak of them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import chain, islice

from keep.core.errors import BadInput
from keep.core.model import SOURCE_KINDS, Evidence, Filter, Kind, Lines, Note, Scope, State, digest
from keep.core.provenance import Speaker
from keep.core.records import CommitmentRecord
from keep.core.text import shorten
from keep.derive import voice
from keep.derive.commitments.commitment import OPEN, Commitment, CommitmentHistory
from keep.derive.commitments.mentions import LONGEST, Mention, key_of, mentions
from keep.derive.derived import Derived
from keep.ingest.writer import Writer
from keep.language.dates import due_in
from keep.store import jobs, links, notes
from keep.store.database import Database

ACTS = ("commitment", "request", "offer")
ID_DIGITS = 5
AT_ONCE = 100
FOUND = Filter(frozenset({Kind.COMMITMENT}))
_ROLES = {Speaker.OWNER: "user", Speaker.AGENT: "assistant"}


def is_commitment(note: Note, scope: Scope) -> bool:
    """What a web page or a guest calls a commitment is none of the owner's."""
    if note.tag("act") not in ACTS or note.scope.agent != scope.agent:
        return False
    if note.kind == Kind.COMMITMENT:
        return True
    vouched = note.kind != Kind.MESSAGE or "act" in note.user_tags
    return vouched and note.scope == scope and not note.provenance.is_passed_on


class Commitments:
    def __init__(self, db: Database, writer: Writer, derived: Derived) -> None:
        self._db, self._writer, self._derived = db, writer, derived

    def listed(self, scope: Scope, closed: bool = False) -> list[Commitment]:
        """The open ones, and with `closed` the others too: by due day, then the newest first."""
        tagged = notes.select(self._db, scope, Filter(tags={"act": []}), order="date")
        found = [Commitment.of(note) for note in tagged if is_commitment(note, scope)]
        wanted = [item for item in found if closed or item.is_open]
        return sorted(wanted, key=lambda item: (not item.is_open, item.due or date.max))

    def close(self, scope: Scope, note: Note, status: str = "fulfilled") -> Note:
        """Close a commitment, or the only open one that a note speaks of."""
        if not is_commitment(note, scope):
            cited = links.derived(self._db, scope, note, FOUND)
            still_open = [found for found in cited if Commitment.of(found).is_open]
            if len(still_open) != 1:
                raise BadInput(f"{note.id} is not one commitment. `keep todo` shows their ids.")
            note = still_open[0]
        return self._writer.tag(note, {"status": [str(status)]})

    def confirm(self, note: Note) -> Note:
        if note.kind != Kind.COMMITMENT:
            raise BadInput(f"{note.id} is no commitment that keep found. `keep todo` lists them.")
        return self._writer.amend(note, confirmed=True, by_model=False)

    def confirm_from_evidence(self, note: Note, text: str = "") -> Note:
        """Take a model's word for a guess, and its wording, since a bullet seldom stands alone."""
        if not Commitment.of(note).is_guess:
            return note
        if text:
            draft = replace(CommitmentHistory.of(note), text=shorten(text, LONGEST)).draft(
                note.id, CommitmentRecord()
            )
            note = self._writer.offer(note.scope, replace(draft, record=note.record)) or note
        return self._writer.amend(note, confirmed=True, by_model=True)

    def add(self, source: Note, text: str, cited: Evidence, day: date) -> Note | None:
        """Take a model's word that a line holds a task."""
        assert cited.lines
        id, known = self._find(source.scope, key := key_of(text, day))
        if known and not known.record.retired:
            return self.confirm_from_evidence(known) if known.state == State.LIVE else None
        mention = Mention(text, cited.lines, day, due_in(text, day)[0], guessed=True)
        note = self._create(source, id, key, [mention], known)
        return note and self._writer.amend(note, suggested=True, confirmed=True, by_model=True)

    def close_from_evidence(
        self, note: Note, status: str, cited: Evidence, day: date
    ) -> Note | None:
        """End a commitment by a line that shows it. What the owner set by hand stays."""
        if "status" in note.user_tags or not Commitment.of(note).is_open:
            return None
        line = cited.lines[0] if cited.lines else 1
        why = {"status": [status], "closed_by": [f"{cited.id}:{line}"]}
        return self._writer.amend(self._writer.tag(note, why), closed=day)

    def is_explicit(self, note: Note) -> bool:
        """Whether the line that it was last found on has the syntax of a task."""
        cited = links.latest(self._db, note.scope, note)
        source = cited and notes.get(self._db, note.scope, cited.id)
        if not (cited and cited.lines and source and _is_read(source)):
            return False
        lines = voice.own_lines(self._db, source, cited.lines[0])
        own = [*islice((line for line in lines if line.lines == cited.lines), 1)]
        return any(not mention.guessed for mention in _mentions_in(source, own))

    def notice(self, source: Note, old: Note | None) -> None:
        """A listener. Of a text that has only grown, it reads the end alone."""
        if source.kind not in SOURCE_KINDS or source.state != State.LIVE:
            return
        grown = old and _terms(old) == _terms(source) and source.text.startswith(old.text)
        if old and grown and source.text == old.text:
            return
        since = old.text.rstrip("\n").count("\n") + 1 if old and grown else 1
        lines = [*voice.own_lines(self._db, source, since)] if _is_read(source) else []
        since = min([since, *(line.lines[0] for line in lines if line.lines[1] >= since)])
        found = _mentions_in(source, [line for line in lines if line.lines[0] >= since])
        if found or old:
            self._match(source, old.text if old else "", found, since)

    def read_the_rest(self, scope: Scope, id: str) -> bool:
        """The `commitments` job, for a text with more new ones than one transaction should make."""
        if not ((source := notes.get(self._db, scope, id, Filter())) and _is_read(source)):
            return False
        cited = links.derived(self._db, scope, source, FOUND)
        known = {CommitmentRecord.of(note).key for note in cited}
        found = _mentions_in(source, [*voice.own_lines(self._db, source, 1)])
        waiting = [said for key, said in self._by_key(scope, found).items() if key not in known]
        for start in range(0, len(waiting), AT_ONCE):
            with self._db.write():
                now = notes.get(self._db, scope, id, Filter())
                if now is None or now.version != source.version:
                    return now is not None
                self._match(source, "", [*chain(*waiting[start : start + AT_ONCE])], 1)
        return False

    def _by_key(self, scope: Scope, found: Sequence[Mention]) -> dict[str, list[Mention]]:
        copies: dict[str, list[Mention]] = defaultdict(list)
        for mention in found:
            copies[self._key(scope, mention, copies)].append(mention)
        return copies

    def _match(self, source: Note, before: str, found: Sequence[Mention], since: int) -> None:
        """Make what cites the source, from a line on, agree with what those lines now say."""
        places = links.places(self._db, source, since) if before else {}
        cited = notes.by_pks(self._db, source.scope, places).values() if places else []
        known = {CommitmentRecord.of(n).key: n for n in cited if n.kind == Kind.COMMITMENT}
        copies = self._by_key(source.scope, found)
        if later := [key for key in copies if key not in known][AT_ONCE:]:
            jobs.enqueue(self._db, "commitments", source.scope, source.id)
        for key in later:
            del copies[key]
        old_lines, lines = set(before.split("\n")), source.text.split("\n")
        for key in {**copies, **known}:
            said = copies[key]
            id, note = ("", known[key]) if key in known else self._find(source.scope, key)
            if note is None or (note.record.retired and key not in known):
                self._create(source, id, key, said, note)
                continue
            if CommitmentRecord.of(note).suggested and not said:
                continue  # the rules never saw it, so it moves with its line as an insight does
            old_places = places.get(note.pk) or (self._places(note, source) if since > 1 else [])
            unread = [place for place in old_places if place[0] < since]
            if (new_places := unread + [mention.lines for mention in said]) != old_places:
                self._derived.replace_citations(note, source, new_places)
            if said and note.state == State.LIVE:
                has_new_copy = len(new_places) > len(old_places)
                edited = (m for m in said if lines[m.lines[0] - 1] not in old_lines)
                written = set(said if has_new_copy else edited)
                unticked = not unread and not any(mention.done for mention in said)
                self._update(note, source, said, written, unticked)

    def _key(self, scope: Scope, mention: Mention, seen: dict[str, list[Mention]]) -> str:
        """A tick often comes with a remark, as in "Email Dana (sent at noon)"."""
        key = key_of(mention.text, mention.day)
        if not mention.done:
            return key
        task = re.split(r" [-—–→] |\s*[(（]|[,;，]", mention.text)[0]
        keys = (key, key_of(task, mention.day))
        return next((key for key in keys if key in seen or self._find(scope, key)[1]), key)

    def _find(self, scope: Scope, key: str) -> tuple[str, Note | None]:
        """The commitment of this key and its id, or else the shortest id that is free for it."""
        digits = digest(f"{scope.audience} {key}")
        for length in range(ID_DIGITS, len(digits)):
            note = notes.get(self._db, Scope(scope.agent), id := f"c{digits[:length]}")
            if note is None or note.scope.agent != scope.agent:
                return id, None
            if (note.scope, CommitmentRecord.of(note).key) == (scope, key):
                break
        return id, note

    def _places(self, note: Note, source: Note) -> list[Lines]:
        cited = links.evidence(self._db, note.scope, note)
        return [item.lines for item in cited if item.id == source.id and item.lines]

    def _create(
        self, source: Note, id: str, key: str, said: Sequence[Mention], retired: Note | None
    ) -> Note | None:
        """One that was closed before its lines went stays closed when they come back."""
        was_closed = retired and not Commitment.of(retired).is_open
        before = (
            CommitmentHistory.of(retired)
            if retired and was_closed
            else CommitmentHistory.begun_by(said[0])
        )
        course = before.after(said, source)
        evidence = tuple(Evidence(source.id, mention.lines) for mention in said)
        if retired:
            self._overrule(retired, course)
        draft = course.draft(id, CommitmentRecord(key=key))
        return self._derived.put(source.scope, replace(draft, evidence=evidence))

    def _update(
        self,
        note: Note,
        source: Note,
        said: Sequence[Mention],
        new: set[Mention],
        unticked: bool,
    ) -> None:
        before = course = CommitmentHistory.of(note)
        if unticked and course.ticked_in == source.pk:
            course = replace(course, closed=None, ticked_in=None)
        # An old tick does not close again what the user has reopened by hand.
        ticks_count = "status" not in note.user_tags
        course = course.after([m for m in said if m in new or (m.done and ticks_count)], source)
        if note.record.edited:  # the owner's wording and day outweigh any copy
            course = replace(course, text=before.text, due=before.due)
        if course != before:
            self._overrule(note, course)
            self._writer.offer(note.scope, course.draft(note.id, CommitmentRecord.of(note)))

    def _overrule(self, note: Note, course: CommitmentHistory) -> None:
        """A status that the user set holds until the text itself opens or closes the commitment."""
        if "status" in note.user_tags and Commitment.of(note).is_open == bool(course.closed):
            self._writer.tag(note, {"status": []})


def _mentions_in(source: Note, lines: Sequence[voice.Line]) -> list[Mention]:
    role = _ROLES[source.provenance.speaker] if lines and source.kind == Kind.MESSAGE else None
    found = mentions(lines, role, source.provenance.is_owners)
    return [replace(each, done=True) for each in found] if _is_closed(source) else [*found]


def _is_read(note: Note) -> bool:
    """A note that is tagged as a commitment is one as a whole."""
    is_form = note.kind == Kind.FILE and re.search(r"templates?(?:\.\w+|/[^/]+)$", note.id.lower())
    own = voice.is_own_prose(note) and not voice.describes_agent(note)
    return own and not is_form and note.tag("act") not in ACTS


def _is_closed(note: Note) -> bool:
    return note.user_tags.get("status", OPEN)[0] not in OPEN


def _terms(note: Note) -> tuple[object, ...]:
    """All but its text that bears on what a note commits to."""
    return note.state, _is_read(note), _is_closed(note)
