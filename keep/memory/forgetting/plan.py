"""Works out all that must go. The preview shows this plan, and erasing carries it out."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal

from keep.core.model import SOURCE_KINDS, Event, Kind, LoggedTurn, Note, Scope, State, Version
from keep.core.provenance import Speaker
from keep.core.records import LearnedRecord, SourceRecord
from keep.ingest.forgotten import is_blank, name_in
from keep.ingest.passages import found_by
from keep.memory.forgetting.echoes import Echoes
from keep.memory.forgetting.phrase import PhraseFinder
from keep.store import arms, events, links, notes, turns, versions
from keep.store.database import Database

What = Literal["note", "phrase", "person", "session"]

_OWN_LABELS = {
    "memory_type",
    "scene",
    "kind",
    "source",
    "role",
    "trigger",
    "type",
    "act",
    "status",
    "importance",
}
_OWN_KEYS = re.compile(
    "ids?|sender|name|channel|session|parent|audience|peer|standing|subject|quote|topic|when|due"
    "|date|section|corrects|rule|reason|text|tokens|steps|failed_steps|steps_saved|change|lines|made"
    f"|refused|aspect|{'|'.join(_OWN_LABELS)}"
)
_OWN_VALUES = re.compile(
    "observation|decision|preference|constraint|workflow|temporary|noise|chat|coding|debug|devops"
    "|research|data|writing|planning|put|capture|derived|tool|adapter|agent|web|user|assistant|cron"
    "|heartbeat|subagent|system|fact|style|personality|learning|open|fulfilled|major|minor"
    f"|{'|'.join(Kind)}"
)
"""What keep calls things. Nobody said these words, so no phrase is looked for in them."""


@dataclass
class ForgetPlan:
    erased: dict[int, Note] = field(default_factory=dict)
    edited: dict[int, Note] = field(default_factory=dict)
    """Notes that lose the lines which hold the phrase, in every version."""
    lines: list[str] = field(default_factory=list)
    weakened: dict[int, Note] = field(default_factory=dict)
    """Derived notes that lose some of their evidence, and stay on the rest."""
    turns: dict[int, LoggedTurn] = field(default_factory=dict)
    told: list[LoggedTurn] = field(default_factory=list)
    """Turns that were only given it. They lose their block, and keep the rest of their record."""
    events: list[Event] = field(default_factory=list)
    arms: list[str] = field(default_factory=list)
    sources: list[Note] = field(default_factory=list)
    """What a forgotten derived note was drawn from. They stay unless they are forgotten too."""


@dataclass(frozen=True)
class Target:
    what: What
    name: str
    note: Note | None
    phrase: PhraseFinder


class Planner:
    """For one use."""

    def __init__(self, db: Database, scope: Scope, target: Target) -> None:
        self._db, self._scope, self._target, self._holds = db, scope, target, target.phrase.holds
        self._plan = ForgetPlan()
        self._agents = [Scope(agent) for agent in notes.agents(db)]
        self._notes = {
            note.pk: note
            for scope in self._agents  # it may have been shared
            for note in notes.select(db, scope, notes.ANY_STATE)
        }
        self._gone_lines: dict[str, set[int]] = {}

    def plan(self) -> ForgetPlan:
        plan, target = self._plan, self._target
        for note in self._notes.values():
            if note.scope.agent != self._scope.agent:
                continue
            if self._is_target(note):
                plan.erased[note.pk] = note
            elif target.what == "phrase":
                self._find_phrase(note)
        if target.note and target.note.kind not in SOURCE_KINDS:
            cited = {item.id for item in links.evidence(self._db, self._scope, target.note)}
            plan.sources = [
                n for id in sorted(cited) if (n := notes.get(self._db, self._scope, id))
            ]
        self._follow_links([*plan.erased.values(), *plan.edited.values()])
        echoes = self._echoes()
        self._follow_links(self._find_in_turns(echoes))
        # A topic is passed on from digest to digest, and so can outlast the talk that named it.
        named = (n for n in self._notes.values() if n.scope.agent == self._scope.agent)
        plan.erased |= {
            n.pk: n for n in named if n.kind == Kind.DIGEST and echoes.borrows(found_by(n))
        }
        for pk in plan.erased:
            plan.edited.pop(pk, None)
            plan.weakened.pop(pk, None)
        ids = {note.id for note in plan.erased.values()}
        turn_ids = {turn.id for turn in plan.turns.values()}
        logged = events.recent(self._db, self._scope)
        plan.events = [e for e in logged if e.turn in turn_ids or self._tells(e, ids, echoes)]
        known = arms.of(self._db, self._scope).values()
        plan.arms = [arm.id for arm in known if self._holds(name_in(arm.id.partition(":")[2]))]
        return plan

    def _is_target(self, note: Note) -> bool:
        name = self._target.name
        if self._target.what == "person":
            theirs = (note.scope.audience, note.tag("sender"), note.tag("peer"))
            return name in (*theirs, *SourceRecord.of(note).asked_by)
        if self._target.what == "session":
            return name in (note.thread, note.tag("parent"), *LearnedRecord.of(note).sessions)
        return self._target.note is not None and note.pk == self._target.note.pk

    def _find_phrase(self, note: Note) -> None:
        plan, phrase = self._plan, self._target.phrase
        if self._holds(name_in(note.id)) or self._holds(note.thread or ""):
            plan.erased[note.pk] = note
            return
        history = versions.history(self._db, note)
        if not any(self._holds(past.text) or self._holds(_tag_lines(past)) for past in history):
            return
        emptied = (is_blank(phrase.redact(v.text)) for v in versions.history(self._db, note))
        if note.kind not in SOURCE_KINDS or all(emptied):
            plan.erased[note.pk] = note
            return
        plan.edited[note.pk] = note
        gone, lines = phrase.lines(note.text), note.text.split("\n")
        plan.lines += [lines[number - 1] for number in sorted(gone)]
        self._gone_lines[note.id] = gone

    def _follow_links(self, sources: list[Note]) -> None:
        """A derived note goes unless other evidence says all that it says."""
        plan = self._plan
        for source in sources:  # the list grows as it is read
            for note in links.derived(self._db, Scope(source.scope.agent), source, notes.ANY_STATE):
                if note.pk in plan.erased or note.kind in SOURCE_KINDS:
                    continue
                lost, kept = self._support(note)
                if lost and (not kept or Echoes(lost, kept).borrows(_all_of(note))):
                    plan.erased[note.pk] = note
                    sources.append(note)
                elif lost:
                    plan.weakened[note.pk] = note

    def _support(self, note: Note) -> tuple[list[str], list[str]]:
        """The text of its evidence that goes, and of that which stays."""
        lost, kept = [], []
        for item in links.evidence(self._db, note.scope, note):
            if (source := notes.get(self._db, note.scope, item.id)) is None:
                continue
            lines = source.text.split("\n")
            first, last = item.lines or (1, len(lines))
            text = "\n".join(lines[first - 1 : last])
            gone = self._gone_lines.get(item.id, set())
            if source.pk in self._plan.erased or any(first <= number <= last for number in gone):
                lost.append(text)
            elif source.state == State.LIVE:
                kept.append(text)
        return lost, kept

    def _echoes(self) -> Echoes:
        """Of a phrase, only the phrase itself is looked for."""
        plan = self._plan
        if self._target.what == "phrase":
            return Echoes([], [])
        going = [
            n for n in plan.erased.values() if n.kind in SOURCE_KINDS or n == self._target.note
        ]
        texts = [note.text for note in going if not _is_reply(note)]
        staying = (
            note.text
            for note in self._notes.values()
            if note.pk not in plan.erased and note.kind in SOURCE_KINDS and not _is_reply(note)
        )
        return Echoes(texts or [note.text for note in going], staying)

    def _find_in_turns(self, echoes: Echoes) -> list[Note]:
        """A turn goes if it said, drew on or repeated the thing. Gives the replies that go."""
        plan, target = self._plan, self._target
        ids = {note.id for note in plan.erased.values()}
        since = min((note.created_at for note in plan.erased.values()), default=0)
        messages = [note for note in plan.erased.values() if note.kind == Kind.MESSAGE]
        said_in = {SourceRecord.of(note).turn for note in messages}
        answered = {SourceRecord.of(note).turn for note in messages if not _is_reply(note)}
        called = self._names_of_person(messages)

        def repeats(text: str, at: float) -> bool:
            return bool(called.search(text)) or (at >= since and echoes.repeats(text))

        for turn in (turn for scope in self._agents for turn in turns.recent(self._db, scope)):
            is_own, items = turn.scope.agent == self._scope.agent, turns.items(self._db, turn)
            names = {"person": (turn.sender,), "session": (turn.session, turn.parent)}
            named = is_own and target.name in names.get(target.what, ())
            used = is_own and any(item.used and item.id in ids for item in items)
            done = _plain(
                [turn.reply, [[s.tool, *s.arguments.items(), s.result] for s in turn.steps]]
            )
            said = is_own and (
                turn.id in said_in
                or self._holds(_plain([turn.session, turn.sender, turn.prompt, done]))
            )
            if named or used or said or repeats(done, turn.ended_at or turn.at):
                plan.turns[turn.pk] = turn
            elif (
                self._holds(turn.block)
                or echoes.repeats(turn.block)
                or any(i.id in ids for i in items)
            ):
                plan.told.append(turn)
            if named or used:
                answered.add(turn.id)
        replies = [
            note
            for note in self._notes.values()
            if _is_reply(note) and note.pk not in plan.erased
            if SourceRecord.of(note).turn in answered - {None}
            or repeats(note.text, note.created_at)
        ]
        plan.erased |= {note.pk: note for note in replies}
        return replies

    def _names_of_person(self, messages: Iterable[Note]) -> re.Pattern[str]:
        """Unless someone who stays has the same name."""
        name = self._target.name if self._target.what == "person" else None
        known = notes.speakers(self._db, self._scope) if name and messages else []
        own = {called for id, called in known if id == name and len(called) > 1}
        own -= {called for id, called in known if id != name}
        return re.compile(
            rf"(?<![A-Za-z])(?:{'|'.join(map(re.escape, own)) or '(?!)'})(?![A-Za-z])"
        )

    def _tells(self, event: Event, ids: set[str], echoes: Echoes) -> bool:
        theirs = (event.data.get("sender"), event.data.get("session"), event.scope.audience)
        named = self._target.what in ("person", "session") and self._target.name in theirs
        data = _plain([event.data, "" if event.type.startswith("on_") else event.type])
        about = not ids.isdisjoint(data.split("\n")) or echoes.repeats(
            str(event.data.get("text", ""))
        )
        return named or about or self._holds("\n".join(map(name_in, data.split("\n"))))


def _is_reply(note: Note) -> bool:
    return note.kind == Kind.MESSAGE and note.provenance.speaker == Speaker.AGENT


def _all_of(derived: Note) -> str:
    keys = ("quote", "subject", "topic", "aspect", "when")
    tags = (derived.tags.get(key, ()) for key in keys)
    return "\n".join([derived.text, *chain(*tags)])


def _tag_lines(version: Version) -> str:
    return _plain([version.found_tags, *version.user_tags.items()])


def _plain(value: object) -> str:
    """The strings inside a structure, a line each, less those that are keep's own."""
    if isinstance(value, dict):
        value = [
            [item] if _OWN_KEYS.fullmatch(key) else [key, item]
            for key, item in value.items()
            if not (key in _OWN_LABELS and _OWN_VALUES.fullmatch(_plain(item)))
        ]
    return "\n".join(map(_plain, value)) if isinstance(value, list | tuple) else str(value)
