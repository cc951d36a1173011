"""The skillbook. Each skill is a note, and the book changes one skill at a time."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from keep.core.errors import BadInput, NotFound
from keep.core.model import Draft, Filter, Kind, Note, Scope, State
from keep.core.provenance import Provenance
from keep.core.records import SkillRecord
from keep.core.text import encodable
from keep.derive.derived import Derived
from keep.derive.skills import book
from keep.derive.skills.book import lesson_of
from keep.derive.skills.lessons import Lesson
from keep.derive.skills.tasks import SIMILAR, task_of
from keep.derive.skills.traces import SKILL_ID, Trace, origins, sources
from keep.ingest.writer import Writer
from keep.language import likeness
from keep.language.terms import fold
from keep.recall.ranker import Ranker
from keep.store import jobs, learning, links, notes
from keep.store.database import Database

SKILLS = Filter(frozenset({Kind.SKILL}))
EVERY_SKILL = replace(SKILLS, states=frozenset(State))
RETIRING_HARMS = 3
COMPARED_AT_ONCE = 20


class Skills:
    def __init__(self, db: Database, writer: Writer, ranker: Ranker, derived: Derived) -> None:
        self._db, self._writer, self._ranker, self._derived = db, writer, ranker, derived

    def all(self, scope: Scope, retired: bool = False) -> list[Note]:
        found = notes.select(self._db, scope, EVERY_SKILL if retired else SKILLS, order="id")
        return [note for note in found if note.scope == scope]

    def find(self, scope: Scope, id: str) -> Note | None:
        note = notes.own(self._db, scope, id.lower())
        return note if note and note.kind == Kind.SKILL else None

    def get(self, scope: Scope, id: str) -> Note:
        if note := self.find(scope, encodable(id).strip("[] ")):
            return note
        raise NotFound(f"No skill {id!r}. `keep skills --all` lists them.")

    def add(self, scope: Scope, lesson: Lesson, traces: Sequence[Trace]) -> Note | None:
        """The new skill, or None if the lesson is known already or is kept out."""
        if any(self._writer.forgotten(scope).covers("session", t.session, t.at) for t in traces):
            return None
        with self._db.write():
            known = learning.skill_keyed(self._db, scope, lesson.key)
            if known is None:
                note = self._create(scope, lesson, {}, at=traces[-1].at)
                return note and self.cite(note, traces)
            last = traces[-1]
            is_news = last.id not in SkillRecord.of(known).turns and last.at > known.updated_at
            known = self.cite(known, traces)
            if is_news and known.state == State.DELETED and lesson.source == "correction":
                return self.restore(known)  # the owner has said it again
        return None

    def cite(self, skill: Note, traces: Sequence[Trace]) -> Note:
        self._derived.cite(skill, sources(self._db, skill.scope, traces))
        return self._writer.amend(skill, **origins(traces, skill))

    def rewrite(self, skill: Note, lesson: Lesson) -> Note | None:
        """A new version under the same id."""
        return self._writer.offer(skill.scope, _draft(skill.id, lesson), memory_type="workflow")

    def edit(self, skill: Note, **changes: str) -> Note:
        """By the owner, whose wording no model changes."""
        lesson = replace(lesson_of(skill), **changes)
        if not lesson.advice.strip():
            raise BadInput(f"A skill needs its advice. `keep skills retire {skill.id}` removes it.")
        draft = replace(_draft(skill.id, lesson), provenance=Provenance())
        with self._db.write():
            skill = self._writer.put(skill.scope, draft, source="put")
            return self._writer.amend(skill, edited=True)

    def judge(self, skill: Note, turn: str, verdict: str) -> Note:
        """Count a use. A later verdict on the same turn takes the place of the earlier."""
        with self._db.write():
            skill = self.get(skill.scope, skill.id)
            counts = Counter(book.counters(skill))
            counts[verdict] += 1
            if old := learning.swap_verdict(self._db, skill, turn, verdict):
                counts[old] = max(0, counts[old] - 1)
            skill = self._writer.amend(skill, **counts)
            harms = counts["harmful"] >= max(RETIRING_HARMS, counts["helpful"] + 1)
            is_new_harm = verdict == "harmful" != old and skill.state == State.LIVE
            return self.retire(skill, "harmful") if harms and is_new_harm else skill

    def retire(self, skill: Note, why: str) -> Note:
        with self._db.write():
            return self._writer.set_state(self._writer.amend(skill, ended=why), State.DELETED)

    def restore(self, skill: Note) -> Note:
        with self._db.write():
            skill = self._writer.amend(skill, ended=None, compared=skill.version)
            return self._writer.set_state(skill, State.LIVE)

    def merge(self, one: Note, other: Note) -> Note:
        """The owner's wording stays, or else the later one, with the record of both."""
        with self._db.write():
            loser, winner = sorted((self.get(n.scope, n.id) for n in (one, other)), key=_standing)
            if loser.state == winner.state == State.LIVE:
                counts = Counter(book.counters(winner))
                counts.update(book.counters(loser))
                self._derived.cite(winner, links.evidence(self._db, loser.scope, loser))
                winner = self._writer.amend(winner, **counts, **origins((), winner, loser))
                self._derived.supersede(loser, winner)
            return winner

    def import_book(self, scope: Scope, entries: Sequence[book.Entry]) -> int:
        """Gives the number that were new. An id is kept unless another note has it."""
        new = 0
        with self._db.write():
            numbers = [int(e.id.rpartition("-")[2]) for e in entries if SKILL_ID.fullmatch(e.id)]
            learning.use_skill_number(self._db, scope, max(numbers, default=0))
            for entry in entries:
                holder = notes.own(self._db, scope, entry.id)
                same = holder and lesson_of(holder).key == entry.lesson.key
                if same or learning.skill_keyed(self._db, scope, entry.lesson.key):
                    continue
                id = entry.id if SKILL_ID.fullmatch(entry.id) and not holder else None
                note = self._create(scope, entry.lesson, entry.counters, id, entry.at)
                if note and not entry.active:
                    self.retire(note, "inactive when imported")
                new += note is not None
        return new

    def write_book(self, scope: Scope, folder: Path | None = None) -> list[Path]:
        """The live skills as JSON and as markdown, by default in the store."""
        skills, own = self.all(scope), book.folder(self._db.folder, scope)
        if not (skills or folder or own.exists()):
            return []
        return book.write(folder or own, skills, learning.last_skill(self._db, scope))

    def follow(self, note: Note, old: Note | None) -> None:
        """A listener: the book is tidied after any change, by whichever command."""
        if note.kind == Kind.SKILL:
            jobs.enqueue(self._db, "skillbook", note.scope)

    def tidy(self, scope: Scope) -> bool:
        """The `skillbook` job: merge near-duplicates, then write the book. True if not done."""
        waiting = learning.uncompared_skills(self._db, scope, COMPARED_AT_ONCE)
        pairs = [
            (skill, other)
            for skill in waiting
            for other, cosine in self._ranker.similar(scope, skill.text, SKILLS, 4)
            if other.pk != skill.pk and other.scope == scope and _agree(skill, other, cosine)
        ]
        with self._db.write():
            for pair in pairs:
                self.merge(*pair)
            for skill in waiting:
                self._writer.amend(skill, compared=skill.version)
        if not waiting:
            self.write_book(scope)
        return bool(waiting)

    def _create(
        self,
        scope: Scope,
        lesson: Lesson,
        counters: Mapping[str, int],
        id: str | None = None,
        at: float | None = None,
    ) -> Note | None:
        if self._writer.forgotten(scope).covers("id", lesson.key):
            return None
        section = section_name(lesson.section)
        while id is None or notes.own(self._db, scope, id):
            number = learning.last_skill(self._db, scope) + 1
            learning.use_skill_number(self._db, scope, number)
            id = f"{section}-{number:05}"
        record = SkillRecord.parse({"key": lesson.key, "source": lesson.source, **counters})
        draft = replace(_draft(id, lesson), at=at, record=record)
        return self._writer.offer(scope, draft, memory_type="workflow")


def section_name(text: str) -> str:
    """As the start of an id, which the agent has to be able to cite."""
    return "_".join(re.findall(r"[a-z0-9]+", fold(text)))[:24].strip("_") or "general"


def _draft(id: str, lesson: Lesson) -> Draft:
    tags = {"section": [section_name(lesson.section)]}
    return Draft(lesson.text, id, Kind.SKILL, found_tags=tags)


def _standing(skill: Note) -> tuple[bool, bool, float, int]:
    by_owner = SkillRecord.of(skill).source == "correction"
    return skill.record.edited, by_owner, skill.updated_at, skill.pk


def _agree(skill: Note, other: Note, cosine: float) -> bool:
    ours, theirs = lesson_of(skill), lesson_of(other)
    tasks = task_of(ours.when), task_of(theirs.when)
    if tasks[0].opposes(tasks[1]) or task_of(ours.advice).opposes(task_of(theirs.advice)):
        return False
    if _commands(ours) != _commands(theirs):
        return False
    if {ours.source, theirs.source} & {"correction", "retry"}:
        # Their task makes up most of their vector, and "use pnpm" is not "use yarn".
        if tasks[0].likeness(tasks[1]) < SIMILAR:
            return False
        cosine = min(cosine, likeness.RELATED_COSINE)
    return likeness.agree(ours.advice, theirs.advice, cosine)


def _commands(lesson: Lesson) -> set[str]:
    return set(re.findall(r"`[^`]+`|(?<!\w)--?\w[\w-]*", lesson.advice))
