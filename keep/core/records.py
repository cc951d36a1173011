"""What each kind of note holds beside its text and tags. A record has no past versions."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, Protocol, Self


class _Recorded(Protocol):
    @property
    def record(self) -> "Record": ...


@dataclass(frozen=True)
class Record:
    edited: bool = False
    """The owner has reworded it, so no model may."""
    moved: int = 0
    """The last version that `keep move` has taken."""
    analyzed: int | None = None
    """The version that was last divided into parts."""
    retired: str | None = None
    """Why keep took it out, such as that the note which it cites is gone."""

    @classmethod
    def of(cls, note: _Recorded) -> Self:
        """The note's record. Fields that its kind lacks have their defaults."""
        return note.record if isinstance(note.record, cls) else cls.parse(note.record.as_json())

    @classmethod
    def parse(cls, data: Mapping[str, Any]) -> Self:
        known = cls.__dataclass_fields__
        return cls(**{k: _parsed(k, v) for k, v in data.items() if k in known and v is not None})

    def as_json(self) -> dict[str, Any]:
        return {name: _plain(value) for name, value in vars(self).items()}

    def without_defaults(self) -> dict[str, Any]:
        known = self.__dataclass_fields__
        return {k: _plain(v) for k, v in vars(self).items() if v != known[k].default}


@dataclass(frozen=True)
class SourceRecord(Record):
    turn: str | None = None
    """The turn in which it was said or written."""
    sessions: tuple[str, ...] = ()
    """Those in which the agent asked to remember it."""
    asked_by: tuple[str, ...] = ()
    """Who was speaking then."""


@dataclass(frozen=True)
class CorrectionRecord(Record):
    wordings: tuple[int, ...] = ()
    """Those of the passages in whose place it stands, so it outlasts a move or a new index."""


@dataclass(frozen=True)
class MessageRecord(SourceRecord):
    trigger: str = "user"


@dataclass(frozen=True)
class DerivedRecord(Record):
    said: float | None = None
    """When it was last stated."""
    by: str | None = None
    """The id of the note that superseded it."""
    hearsay: bool = False
    """It is a report, and yields to a person's own statement of any date."""
    slot: str = ""
    """The question that it answers, such as `name`."""
    confirmed: bool = False
    """The owner or a model stands behind it, and not a rule alone."""
    disputes: str | None = None
    """The id of a note that cannot hold together with it."""


@dataclass(frozen=True)
class PartRecord(DerivedRecord):
    is_event: bool = False
    """It tells what happened on a day, and not how things stand."""


@dataclass(frozen=True)
class CommitmentRecord(DerivedRecord):
    key: str = ""
    """The same for each copy of the task."""
    first: date | None = None
    closed: date | None = None
    ticked_in: int | None = None
    """The pk of the note whose tick closed it."""
    in_passing: bool = False
    """It was said in prose, and never set down as a task."""
    suggested: bool = False
    """A model found it, and the rules did not."""
    guessed: bool = False
    """A rule or a model took it for a task by its heading or wording, and no syntax says so."""
    by_model: bool = False
    """A model confirmed it, and so a model may take that back."""


@dataclass(frozen=True)
class LearnedRecord(DerivedRecord):
    """Where it was learned, by which `forget` finds it."""

    sessions: tuple[str, ...] = ()
    turns: tuple[str, ...] = ()


@dataclass(frozen=True)
class SkillRecord(LearnedRecord):
    key: str = ""
    """That of the lesson which it began with."""
    source: str = "import"
    """How it was learned, such as from a `correction`."""
    helpful: int = 0
    harmful: int = 0
    neutral: int = 0
    compared: int | None = None
    """The version that was last checked for duplicates."""
    ended: str | None = None
    """Why it left the book."""


@dataclass(frozen=True)
class PlaybookRecord(LearnedRecord):
    tried: int = 0
    """The number of calls that the task took the first time."""
    done: float = 0
    """When the task was last done."""
    last: str | None = None
    """The turn that last did it."""
    asked: str | None = None
    """The key of the whole request, with whatever was pasted after it."""


_DAYS = ("first", "closed")


def _parsed(name: str, value: Any) -> Any:
    if name in _DAYS:
        return date.fromisoformat(value)
    return tuple(value) if isinstance(value, list) else value


def _plain(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    return list(value) if isinstance(value, tuple) else value
