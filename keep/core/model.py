"""The values that pass between keep's layers."""

import datetime
import hashlib
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from keep.core import records
from keep.core.provenance import OWNER as OWNER
from keep.core.provenance import Provenance, Route

Tags = dict[str, list[str]]
Lines = tuple[int, int]
"""First and last line, counted from 1."""

NOBODY = "nobody"
INTENTIONS_ID = "now"


@dataclass(frozen=True)
class Scope:
    """Whose memory this is, and who is listening.

    The audience is `owner`, `guest:CHANNEL:ID`, `group:CHANNEL:ID` or `nobody`. The owner sees
    all of the agent's notes; any other audience sees its own alone, and `nobody` has none.
    """

    agent: str = "main"
    audience: str = OWNER

    @property
    def is_owner(self) -> bool:
        return self.audience == OWNER


class Kind(StrEnum):
    NOTE = "note"
    FILE = "file"
    INTENTIONS = "intentions"
    MESSAGE = "message"
    CORRECTION = "correction"
    # The rest are derived, and cite their evidence.
    PART = "part"
    COMMITMENT = "commitment"
    INSIGHT = "insight"
    CONCLUSION = "conclusion"
    SKILL = "skill"
    PLAYBOOK = "playbook"
    DIGEST = "digest"


RECORDS: dict[Kind, type[records.Record]] = {
    Kind.NOTE: records.SourceRecord,
    Kind.FILE: records.SourceRecord,
    Kind.INTENTIONS: records.SourceRecord,
    Kind.MESSAGE: records.MessageRecord,
    Kind.CORRECTION: records.CorrectionRecord,
    Kind.DIGEST: records.DerivedRecord,
    Kind.PART: records.PartRecord,
    Kind.COMMITMENT: records.CommitmentRecord,
    Kind.INSIGHT: records.DerivedRecord,
    Kind.CONCLUSION: records.DerivedRecord,
    Kind.SKILL: records.SkillRecord,
    Kind.PLAYBOOK: records.PlaybookRecord,
}

EVIDENCE_KINDS = frozenset({Kind.NOTE, Kind.FILE, Kind.MESSAGE, Kind.CORRECTION})
SOURCE_KINDS = EVIDENCE_KINDS | {Kind.INTENTIONS}
SEARCHED = SOURCE_KINDS | {Kind.PLAYBOOK}
"""What a search covers unless it names a tag. The rest restate these, and would crowd them out."""


class State(StrEnum):
    """Only live notes are searched. The others stay in history."""

    LIVE = "live"
    DELETED = "deleted"
    SUPERSEDED = "superseded"


@dataclass(frozen=True)
class Evidence:
    """A note, or some lines of it, that a derived note rests on."""

    id: str
    lines: Lines | None = None

    def overlaps(self, id: str, first: int, last: int) -> bool:
        start, end = self.lines or (first, last)
        return id == self.id and first <= end and start <= last


@dataclass(frozen=True)
class Version:
    offset: int
    """0 is the current version and 1 the one before, as in `ID@V{1}`."""
    text: str
    user_tags: Tags
    found_tags: Tags
    at: float
    undo: int | None = None
    """The number of the version that `revert` steps back to. The first is number 1."""
    provenance: Provenance = field(default_factory=Provenance)

    @property
    def tags(self) -> Tags:
        return self.found_tags | self.user_tags


@dataclass(frozen=True)
class Note:
    pk: int
    id: str
    scope: Scope
    kind: Kind
    state: State
    text: str
    tags: Tags
    version: int
    date: datetime.date
    """The local day that the note is about."""
    created_at: float
    updated_at: float
    thread: str | None
    """Notes of one thread (a session's messages) are each other's neighbours, in order of `pk`."""
    record: records.Record
    """Of its kind's class, which `SkillRecord.of(note)` and the like give by its type."""
    user_tags: Tags
    """Those of `tags` that a user set."""
    provenance: Provenance
    undo: int | None = None

    @property
    def data(self) -> dict[str, Any]:
        """The record, as an export shows it."""
        return self.record.as_json()

    @property
    def found_tags(self) -> Tags:
        return {key: values for key, values in self.tags.items() if key not in self.user_tags}

    @property
    def current(self) -> Version:
        tags = self.user_tags, self.found_tags
        return Version(0, self.text, *tags, self.updated_at, self.undo, self.provenance)

    def tag(self, key: str) -> str | None:
        return self.tags[key][0] if key in self.tags else None


@dataclass(frozen=True)
class Header:
    """A note without its text, which may be long."""

    id: str
    kind: Kind
    tags: Tags
    provenance: Provenance


@dataclass(frozen=True)
class Draft:
    """A note to be written. With no id it is named after its text."""

    text: str
    id: str | None = None
    kind: Kind = Kind.NOTE
    tags: Tags = field(default_factory=dict)
    """Set by the user: replaces the values of these keys, and outlives later drafts."""
    found_tags: Tags = field(default_factory=dict)
    """Found by keep (front matter, classification): each draft replaces all of them."""
    date: datetime.date | None = None
    at: float | None = None
    thread: str | None = None
    record: records.Record | None = None
    """If None, a note that exists keeps its own."""
    evidence: tuple[Evidence, ...] = ()
    provenance: Provenance | None = None
    """If None: a derived note has its evidence's, a file is the agent's, and the rest was typed."""


@dataclass(frozen=True)
class Filter:
    """Which notes to consider. All conditions must hold."""

    kinds: frozenset[Kind] | None = None
    tags: Tags = field(default_factory=dict)
    """Every listed value is required; a key with no values must merely be there."""
    since: datetime.date | None = None
    until: datetime.date | None = None
    """Exclusive."""
    prefix: str | None = None
    thread: str | None = None
    states: frozenset[State] = frozenset({State.LIVE})
    dotted: bool = False
    """Include the notes whose id starts with a dot."""


@dataclass(frozen=True)
class Hit:
    """An excerpt that answers a query: one passage, or several adjacent ones."""

    id: str
    text: str
    date: datetime.date
    lines: Lines
    tags: Tags
    score: float
    kind: Kind
    heading: str = ""
    why: dict[str, float] = field(default_factory=dict)
    """The signals that add up to the score, by name."""
    provenance: Provenance | None = None
    """None if it joins the messages of several speakers."""
    undated: bool = False
    """Its file names no day, so it may be older than `date`."""


@dataclass(frozen=True)
class Item:
    """A candidate for the block."""

    section: str
    id: str
    text: str
    label: str
    """Where it comes from, as the agent reads it: a file and its lines, a speaker, an id."""
    date: datetime.date
    value: float
    """From 0 to 1: how much the turn stands to gain from it."""
    why: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Peer:
    """Someone who speaks: `owner`, `guest:CHANNEL:ID` or `agent:ID`."""

    id: str
    name: str = ""


@dataclass(frozen=True)
class Message:
    key: str
    """The same each time this message is delivered, by a hook or from a transcript."""
    role: Literal["user", "assistant"]
    sender: Peer
    text: str
    """With no platform metadata. What arrived by another route is a message of its own."""
    at: float
    metadata: dict[str, str] = field(default_factory=dict)
    route: Route = Route.TYPED


@dataclass(frozen=True)
class Step:
    """One tool call. `ok` is None when its result says nothing either way."""

    tool: str
    arguments: dict[str, Any]
    ok: bool | None
    result: str = ""


@dataclass(frozen=True)
class Turn:
    """One exchange with an agent, in no host's terms. Retries share the id."""

    id: str
    scope: Scope
    session: str
    at: float
    prompt: str = ""
    """The speaker's own words."""
    sender: Peer = Peer(OWNER)
    channel: str = ""
    trigger: str = "user"
    """`user`, `cron`, `heartbeat`, `subagent`, or `system` for the host's own prompts."""
    parent: str | None = None
    """The session that started this subagent."""
    scene: str = ""
    """Where the host knows it, as by a project's folder. Otherwise it is guessed from the words."""

    is_copy: bool = False
    """`at` is when the host copied it, which may be long after it was said."""

    # Known as the turn begins.
    is_unprompted: bool = False
    """No message was given, so the intentions stand in for one."""
    shared: str = ""
    """What came with the prompt and is not the speaker's, such as a forward. Only for recall."""
    previous: str = ""
    """The exchange before this one, for follow-ups such as "and the second one?"."""
    live_since: float | None = None
    """The session's messages from this time on are still in the model's context."""
    shown_files: tuple[str, ...] = ()
    """Absolute paths of the files that the host has put in the prompt whole."""

    # Known as it ends.
    messages: tuple[Message, ...] = ()
    steps: tuple[Step, ...] = ()
    steps_known: bool = True
    """False where the host's runtime does not report its tool calls."""
    model_failed: bool = False


class Outcome(StrEnum):
    UNKNOWN = "unknown"
    SUCCESS = "success"
    FAILURE = "failure"
    CORRECTED = "corrected"


@dataclass(frozen=True)
class LoggedItem:
    """An item that was offered to a turn."""

    section: str
    id: str
    tokens: int
    value: float
    why: dict[str, float]
    span: tuple[int, int] = (0, 0)
    """Where it stands in the turn's block."""
    used: bool = False
    unsure: bool = False
    """It is not `used`, but the reply may have put it in other words."""
    irrelevant: bool = False
    """The owner has said so."""

    @property
    def injected(self) -> bool:
        return self.span != (0, 0)


@dataclass(frozen=True)
class LoggedTurn:
    """A turn as the log holds it. Its texts are masked and cut short."""

    pk: int
    id: str
    scope: Scope
    session: str
    parent: str | None
    channel: str
    trigger: str
    sender: str
    at: float
    ended_at: float | None
    prompt: str
    reply: str
    steps: tuple[Step, ...]
    outcome: Outcome
    block: str
    tokens: int
    warning: str | None


@dataclass(frozen=True)
class Event:
    pk: int
    type: str
    at: float
    turn: str | None
    data: dict[str, Any]
    scope: Scope


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def stated_at(derived: Note) -> float:
    """When what it says was last said, which may be long before it was derived."""
    return records.DerivedRecord.of(derived).said or derived.created_at


def estimate_tokens(text: str) -> int:
    """About four ASCII characters make a token, and so does one Chinese character."""
    extra_bytes = len(text.encode()) - len(text)
    return -(-(len(text) + extra_bytes * 3 // 2) // 4)
