"""Keeps the list of commitments true to the notes that speak of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from keep.errors import BadInput
from keep.ingest.dates import date_in
from keep.ingest.writer import Writer
from keep.knowledge import cues, voice
from keep.knowledge.deadlines import due_in
from keep.knowledge.derived import Derived
from keep.knowledge.mentions import Mention, key_of, mentions
from keep.model import (
    SOURCE_KINDS,
    Draft,
    Evidence,
    Filter,
    Kind,
    Lines,
    Note,
    Scope,
    State,
    digest,
)
from keep.store import knowledge, links, notes
from keep.store.database import Database

ACTS = ("commitment", "request", "offer")
OPEN = ("open", "blocked")
ID_DIGITS = 5
RECURS_AFTER = timedelta(14)
"""A closed task that is written down again after this long a silence is a new one."""
FADES_AFTER = timedelta(14)

FOUND = Filter(frozenset({Kind.COMMITMENT}))


@dataclass(frozen=True)
class Commitment:
    """One that keep found, or a note that the user tagged as one."""

    note: Note
    status: str
    due: date | None

    @classmethod
    def of(cls, note: Note) -> "Commitment":
        if tagged := note.tag("due"):
            due = date_in(tagged) or due_in(f"by {tagged.lower()}", note.date)[0]
        else:
            due = (
                due_in(note.text[:500].lower(), note.date)[0] if note.kind in SOURCE_KINDS else None
            )
        return cls(note, (note.tag("status") or "open").lower(), due)

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def made(self) -> date:
        return date_in(self.note.data.get("first", "")) or self.note.date

    @property
    def closed(self) -> date:
        """For one that is not open: the day of its tick, or else that of its tag."""
        tick = "" if "status" in self.note.user_tags else self.note.data.get("closed") or ""
        return date_in(tick) or date.fromtimestamp(self.note.updated_at)

    @property
    def task(self) -> str:
        """Its words without its due day."""
        return due_in(self.note.text[:500].lower(), self.made)[1]

    def is_stale(self, today: date) -> bool:
        """Neither written down again nor due for a long while."""
        return max(self.note.date, self.due or date.min) < today - FADES_AFTER

    def timing(self, today: date) -> str:
        if self.due is None:
            return ""
        if self.due == today and self.is_open:
            return "due today"
        return f"{'overdue since' if self.due < today and self.is_open else 'due'} {self.due}"


def is_commitment(note: Note, scope: Scope) -> bool:
    """What a web page or a guest calls a commitment is none of the owner's."""
    if note.tag("act") not in ACTS or note.scope.agent != scope.agent:
        return False
    if note.kind == Kind.COMMITMENT:
        return True
    vouched = note.kind != Kind.MESSAGE or "act" in note.user_tags
    return vouched and note.scope == scope and "web" not in note.tags.get("source", ())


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

    def suggest(self, source: Note, text: str, lines: Lines, day: date) -> None:
        """Take a model's word that a sentence is a commitment, unless the rules speak against it."""
        said, line = text.lower(), source.text.split("\n")[lines[0] - 1].lower()
        if (
            cues.NO_PROMISE(said)
            or cues.DONE(line)
            or not cues.AHEAD(said)
            or not _terms(source)[0]
        ):
            return
        mention = Mention(text, lines, day, due_in(said, day)[0], key_of(text, day), False, True)
        with self._db.write():
            id, known = self._find(source.scope, mention.key)
            taken = lines in knowledge.lines_cited(self._db, source, Kind.COMMITMENT)
            if not taken and (known is None or known.data.get("retired")):
                note = self._create(source, id, mention.key, [mention], known)
                if note:
                    self._writer.set_data(note, suggested=True)

    def notice(self, source: Note, old: Note | None) -> None:
        """A listener. Of a text that has only grown, it reads the end alone."""
        if source.kind not in SOURCE_KINDS or source.state != State.LIVE:
            return
        same_terms = old is not None and (old.state, _terms(old)) == (source.state, _terms(source))
        since = 1
        if old and same_terms and source.text.startswith(old.text):
            if source.text == old.text:
                return
            since = old.text.rstrip("\n").count("\n") + 1
        lines = [*voice.own_lines(self._db, source, since)] if _terms(source)[0] else []
        since = (
            max((line.lines[0] for line in lines if line.lines[0] <= since), default=since)
            if since > 1
            else 1
        )
        role = source.tag("role") if source.kind == Kind.MESSAGE else None
        found = [*mentions(lines, since, role)]
        if _terms(source)[1]:
            found = [replace(mention, done=True) for mention in found]
        if found or old:
            self._match(source, old.text if old else "", found, since)

    def _match(self, source: Note, before: str, found: Sequence[Mention], since: int) -> None:
        places = links.places(self._db, source, since) if before else {}
        cited = notes.by_pks(self._db, source.scope, places).values() if places else []
        known = {note.data["key"]: note for note in cited if note.kind == Kind.COMMITMENT}
        copies: dict[str, list[Mention]] = defaultdict(list)
        for mention in found:
            copies[self._key(source.scope, mention)].append(mention)
        old_lines, lines = set(before.split("\n")), source.text.split("\n")
        for key in {**copies, **known}:
            id, note = (
                (known[key].id, known[key]) if key in known else self._find(source.scope, key)
            )
            said = copies[key]
            if note and note.data.get("suggested") and not said:
                continue  # the rules never saw it, so it moves with its line as an insight does
            if note is None or (note.data.get("retired") and key not in known):
                note = self._create(source, id, key, said, note)
                continue
            had = places.get(note.pk) or (self._places(note, source) if since > 1 else [])
            now = [lines for lines in had if lines[0] < since] + [m.lines for m in said]
            if now != had:
                self._derived.recite(note, source, now)
            if said and note.state == State.LIVE:
                grew = len(now) > len(had)
                new = [m for m in said if grew or lines[m.lines[0] - 1] not in old_lines]
                self._update(note, source, said, new, whole=len(now) == len(said))

    def _key(self, scope: Scope, mention: Mention) -> str:
        """A tick often comes with a remark, as in "Email Dana (sent at noon)"."""
        if mention.done and self._find(scope, mention.key)[1] is None:
            task = re.split(r" [-—–→] |\s*[(（]|[,;，]", mention.text)[0]
            if self._find(scope, key := key_of(task, mention.day))[1]:
                return key
        return mention.key

    def _find(self, scope: Scope, key: str) -> tuple[str, Note | None]:
        """The commitment of this key and its id, or else the shortest id that is free for it."""
        digits = digest(f"{scope.audience} {key}")
        for length in range(ID_DIGITS, len(digits)):
            note = notes.get(self._db, Scope(scope.agent), id := f"c{digits[:length]}")
            if note is None or (note.scope, note.data.get("key")) == (scope, key):
                break
        return id, note

    def _places(self, note: Note, source: Note) -> list[Lines]:
        cited = links.evidence(self._db, note.scope, note)
        return [item.lines for item in cited if item.id == source.id and item.lines]

    def _create(
        self, source: Note, id: str, key: str, said: Sequence[Mention], retired: Note | None
    ) -> Note | None:
        first = said[0]
        course = _Course(first.text, first.day, first.day, first.due, None, first.in_passing)
        if retired and not Commitment.of(retired).is_open:
            course = _Course.of(retired)
        course = course.after(said, _is_dated(source))
        draft = replace(
            course.draft(id, key, source),
            evidence=tuple(Evidence(source.id, mention.lines) for mention in said),
        )
        return self._derived.put(source.scope, draft)

    def _update(
        self, note: Note, source: Note, said: Sequence[Mention], new: Sequence[Mention], whole: bool
    ) -> None:
        before = course = _Course.of(note)
        ticked = [mention for mention in said if mention.done]
        if whole and not ticked and note.data.get("ticked_in") == source.pk:
            course = replace(course, closed=None) if "status" not in note.user_tags else course
        if not course.closed and "status" not in note.user_tags:
            new = [mention for mention in said if mention in new or mention.done]
        course = course.after(new, _is_dated(source))
        if course == before:
            return
        if bool(course.closed) != bool(before.closed):
            note = self._writer.tag(note, {"status": []})
        draft = course.draft(note.id, note.data["key"], source)
        if not ticked and course.closed:
            draft = replace(
                draft, data=(draft.data or {}) | {"ticked_in": note.data.get("ticked_in")}
            )
        self._writer.offer(note.scope, draft)


@dataclass(frozen=True)
class _Course:
    """What the mentions of one commitment add up to, in whatever order they are read."""

    text: str
    first: date
    last: date
    due: date | None
    closed: date | None
    in_passing: bool

    @classmethod
    def of(cls, note: Note) -> "_Course":
        item, in_passing = Commitment.of(note), bool(note.data.get("in_passing"))
        closed = None if item.is_open else item.closed
        return cls(note.text, item.made, note.date, item.due, closed, in_passing)

    def after(self, said: Iterable[Mention], dated: bool) -> "_Course":
        course = self
        for mention in said:
            course = course._ticked(mention) if mention.done else course._written(mention, dated)
        return course

    def draft(self, id: str, key: str, source: Note) -> Draft:
        tags = {
            "act": "commitment",
            "status": "fulfilled" if self.closed else "open",
            "due": self.due,
        }
        return Draft(
            self.text,
            id,
            Kind.COMMITMENT,
            found_tags={name: [str(value)] for name, value in tags.items() if value},
            date=self.last,
            data={
                "key": key,
                "first": str(self.first),
                "closed": self.closed and str(self.closed),
                "ticked_in": self.closed and source.pk,
                "in_passing": self.in_passing,
            },
        )

    def _ticked(self, mention: Mention) -> "_Course":
        if mention.day < self.first - RECURS_AFTER:
            return self  # that was an earlier round of the task
        return replace(self, closed=max(self.closed or mention.day, mention.day))

    def _written(self, mention: Mention, dated: bool) -> "_Course":
        day = mention.day
        if self.closed and dated and day > max(self.closed, self.last) + RECURS_AFTER:
            return _Course(mention.text, day, day, mention.due, None, mention.in_passing)
        course = replace(
            self,
            first=min(self.first, day),
            last=max(self.last, day),
            in_passing=self.in_passing and mention.in_passing,
        )
        # A copy's "on Friday" is still the Friday after it was first written.
        is_copy = _due_words(mention.text, day) == _due_words(self.text, day)
        if mention.due and (not self.due or (day < self.first if is_copy else day >= self.last)):
            return replace(course, text=mention.text, due=mention.due)
        return course


def _due_words(text: str, day: date) -> date | None:
    return due_in(text.lower(), day)[0]


def _terms(note: Note) -> tuple[bool, bool]:
    """Whether commitments are drawn from a note, and whether its own status closes them."""
    is_form = note.kind == Kind.FILE and re.search(r"templates?(?:\.\w+|/[^/]+)$", note.id.lower())
    drawn = voice.is_first_hand(note) and voice.subject_of(note) != voice.AGENT
    closed = note.user_tags.get("status", OPEN)[0] not in OPEN
    return drawn and not is_form and note.tag("act") not in ACTS, closed


def _is_dated(source: Note) -> bool:
    """The date of any other file is that of its last edit, which says nothing of one line."""
    return source.kind != Kind.FILE or date_in(source.id) is not None
