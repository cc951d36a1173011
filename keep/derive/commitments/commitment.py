"""The life of one commitment: made, copied forward, closed, and perhaps made again."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from keep.core.model import SOURCE_KINDS, Draft, Evidence, Kind, Note
from keep.core.records import CommitmentRecord
from keep.derive.commitments.mentions import Mention
from keep.language.dates import date_in, due_in

OPEN = ("open", "blocked")
RECURS_AFTER = timedelta(14)
"""A closed task that is written down again after this long a silence is a new one."""
FADES_AFTER = timedelta(14)


@dataclass(frozen=True)
class Commitment:
    """One that keep found, or a note that the user tagged as one."""

    note: Note
    status: str
    due: date | None

    @classmethod
    def of(cls, note: Note) -> "Commitment":
        if tagged := note.tags.get("due"):
            due = date_in(tagged[-1]) or _due(f"by {tagged[-1]}", note.date)
        else:
            due = _due(note.text, note.date) if note.kind in SOURCE_KINDS else None
        return cls(note, (note.tag("status") or "open").lower(), due)

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    @property
    def is_confirmed(self) -> bool:
        record = CommitmentRecord.of(self.note)
        return record.confirmed or not record.guessed

    @property
    def is_guess(self) -> bool:
        """Only a rule or a model takes it for a task: no syntax says so, and nor has the owner."""
        record = CommitmentRecord.of(self.note)
        is_vouched = record.edited or (record.confirmed and not record.by_model)
        return record.guessed and not is_vouched

    @property
    def made(self) -> date:
        return CommitmentRecord.of(self.note).first or self.note.date

    @property
    def closed(self) -> date:
        """For one that is not open: the day of its tick, or else that of its tag."""
        by_hand = "status" in self.note.user_tags and "closed_by" not in self.note.tags
        tick = None if by_hand else CommitmentRecord.of(self.note).closed
        return tick or date.fromtimestamp(self.note.updated_at)

    @property
    def closed_by(self) -> Evidence | None:
        """The line that showed it to be over."""
        id, _, line = (self.note.tag("closed_by") or "").rpartition(":")
        is_cited = line.isdecimal() and not self.is_open
        return Evidence(id, (int(line), int(line))) if is_cited else None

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


@dataclass(frozen=True)
class CommitmentHistory:
    """What the mentions of one commitment add up to, in whatever order they are read."""

    text: str
    first: date
    last: date
    due: date | None
    in_passing: bool
    guessed: bool
    closed: date | None = None
    ticked_in: int | None = None
    """The pk of the note whose tick closed it."""

    @classmethod
    def begun_by(cls, mention: Mention) -> "CommitmentHistory":
        day = mention.day
        return cls(mention.text, day, day, mention.due, mention.in_passing, mention.guessed)

    @classmethod
    def of(cls, note: Note) -> "CommitmentHistory":
        item, record = Commitment.of(note), CommitmentRecord.of(note)
        course = cls(note.text, item.made, note.date, item.due, record.in_passing, record.guessed)
        ticked_in = None if "status" in note.user_tags else record.ticked_in
        return course if item.is_open else replace(course, closed=item.closed, ticked_in=ticked_in)

    def after(self, said: Iterable[Mention], source: Note) -> "CommitmentHistory":
        # The date of any other file is that of its last edit, which says nothing of one line.
        dated = source.kind != Kind.FILE or date_in(source.id.rpartition("/")[2]) is not None
        course = self
        for mention in said:
            if mention.done:
                course = course._ticked(mention, source)
            elif course._recurs(mention) and (dated or mention.day != source.date):
                course = CommitmentHistory.begun_by(mention)
            else:
                course = course._copied(mention)
        return course

    def draft(self, id: str, record: CommitmentRecord) -> Draft:
        status = "fulfilled" if self.closed else "open"
        tags = {"act": "commitment", "status": status, "due": self.due}
        return Draft(
            self.text,
            id,
            Kind.COMMITMENT,
            found_tags={name: [str(value)] for name, value in tags.items() if value},
            date=self.last,
            record=replace(
                record,
                first=self.first,
                closed=self.closed,
                ticked_in=self.ticked_in,
                in_passing=self.in_passing,
                guessed=self.guessed,
                suggested=False,
            ),
        )

    def _ticked(self, mention: Mention, source: Note) -> "CommitmentHistory":
        if mention.day < self.first - RECURS_AFTER:
            return self  # that was an earlier round of the task
        if self.closed and self.closed >= mention.day:
            return self
        return replace(self, closed=mention.day, ticked_in=source.pk)

    def _recurs(self, mention: Mention) -> bool:
        """After a long silence, or with a later due day of its own."""
        if not self.closed or mention.day <= self.closed:
            return False
        due_anew = (
            mention.due and self.due and mention.due > self.due and not self._is_copy(mention)
        )
        return bool(due_anew) or mention.day > max(self.closed, self.last) + RECURS_AFTER

    def _copied(self, mention: Mention) -> "CommitmentHistory":
        course = replace(
            self,
            first=min(self.first, mention.day),
            last=max(self.last, mention.day),
            in_passing=self.in_passing and mention.in_passing,
            guessed=self.guessed and mention.guessed,
        )
        # A copy's "on Friday" is still the Friday after it was first written.
        decides = mention.day < self.first if self._is_copy(mention) else mention.day >= self.last
        if mention.due and (decides or not self.due):
            return replace(course, text=mention.text, due=mention.due)
        return course

    def _is_copy(self, mention: Mention) -> bool:
        return _due(mention.text, mention.day) == _due(self.text, mention.day)


def _due(text: str, written: date) -> date | None:
    return due_in(text[:500].lower(), written)[0]
