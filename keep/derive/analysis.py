"""Turns a document into parts and insights. Only lines that no part covers are ever read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from keep.core.assets import render_prompt
from keep.core.model import Draft, Evidence, Filter, Kind, Note, Scope, State
from keep.core.records import PartRecord
from keep.core.text import shorten
from keep.derive import grounding, statements, themes, voice
from keep.derive.derived import Derived, said_at
from keep.derive.headings import names_tasks
from keep.derive.people import People
from keep.derive.statements import Statement
from keep.derive.themes import Section, Theme
from keep.ingest.writer import Writer
from keep.language import likeness
from keep.providers.base import LanguageModel, ask
from keep.providers.models import Models
from keep.store import jobs, knowledge, links, notes
from keep.store.database import Database

if TYPE_CHECKING:
    from keep.derive import replies

CALL_TOKENS = 1200
CALL_SECTIONS = 6
LONGEST_SECTION = 6000
"""Characters that a model is shown. Only a single long line makes a section longer."""
GROUNDED = 0.5
"""The share of a summary's words that must stand in its lines."""
INHERITED = ("project", "source")
RESERVED_TAGS = frozenset(
    {"act", "status", "due", "share", "peer", "audience", "source", "kind", "type"}
)
"""Tags that keep acts on, and that a model may therefore not set."""

PARTS = Filter(frozenset({Kind.PART}))
_STATED = Filter(frozenset({Kind.INSIGHT, Kind.CONCLUSION}))
_ANY_PART = replace(notes.ANY_STATE, kinds=PARTS.kinds)


class Analysis:
    def __init__(
        self,
        db: Database,
        writer: Writer,
        derived: Derived,
        people: People,
        models: Models,
        store: Path,
    ) -> None:
        self._db, self._writer, self._derived = db, writer, derived
        self._people = people
        self._models, self._store = models, store

    def request(self, documents: Iterable[Note]) -> None:
        """Queue those that have changed since they were analysed."""
        with self._db.write():
            for note in documents:
                if note.record.analyzed != note.version:
                    jobs.enqueue(self._db, "analyze", note.scope, note.id)

    def parts(self, note: Note) -> list[Note]:
        return links.derived(self._db, note.scope, note, PARTS)

    def discard(self, note: Note) -> None:
        """So that the next run reads the whole document again."""
        with self._db.write():
            for part in self.parts(note):
                self._derived.replace_citations(part, note, [])
            self._writer.amend(note, analyzed=None)

    def run(self, scope: Scope, id: str, keys: Sequence[str] = ()) -> bool:
        """The `analyze` job. True if the document was edited meanwhile, and must be read again.

        `keys` are tags that the model is asked to give each part.
        """
        with self._db.snapshot():
            note, erasures = notes.own(self._db, scope, id), notes.erasures(self._db)
            if note is None or note.state != State.LIVE:
                return False
            own = voice.is_own_prose(note) and not voice.describes_agent(note)
            lines = [*voice.own_lines(self._db, note)] if own else []
        covered = self._covered(note)
        found = themes.sections(self._db, self._models.embedder, note, covered)
        ids = self._free_ids(note)
        self._people.read_document(scope, id)
        kept = {known.text for known in links.derived(self._db, scope, note, _STATED)}
        for batch, its_lines in _batches(found, lines):
            described, said = self._read(batch, its_lines, keys)
            if not self._still_holds(note, erasures):
                return True
            for statement in (statement for statement in said if statement.text not in kept):
                self._keep(note, statement)
                kept.add(statement.text)
            with self._db.write():
                first = batch[0].passages[0].first_line
                taken = knowledge.is_cited(self._db, note, Kind.PART, first)  # by another run
                if taken or not self._still_holds(note, erasures):
                    return True
                for section, theme in zip(batch, described, strict=True):
                    self._derived.put(scope, _part(note, next(ids), section, theme, keys))
        with self._db.write():
            if self._still_holds(note, erasures):
                self._writer.amend(note, analyzed=note.version)
        return False

    def follow(self, source: Note, old: Note | None) -> None:
        """A listener: parts take the name of a file that is renamed."""
        if old is None or old.id == source.id:
            return
        for part in links.derived(self._db, source.scope, source, _ANY_PART):
            id = source.id + part.id.removeprefix(old.id)
            if notes.own(self._db, source.scope, id) is None:
                self._writer.rename(part, id)

    def _read(
        self, batch: Sequence[Section], lines: Sequence[voice.Line], keys: Sequence[str]
    ) -> tuple[list[Theme], list[Statement]]:
        """What the rules find, bettered by whatever a model says that can be checked."""
        described = [*map(themes.theme_of, batch)]
        said = [*statements.insights(lines)]
        llm = self._models.llm
        if not llm or not (reply := self._ask(llm, batch, keys)):
            return described, said
        for theme in reply.themes:
            if 0 <= (n := theme.section - 1) < len(batch) and _is_grounded(theme, batch[n]):
                described[n] = _bettered(described[n], theme, batch[n], keys)
        return described, said

    def _ask(
        self, llm: LanguageModel, batch: Sequence[Section], keys: Sequence[str]
    ) -> "replies.Analysed | None":
        from keep.derive import replies

        shown = (
            f"Section {n}: {section.heading}\n"
            + "\n".join(f"> {line}" for line in section.text[:LONGEST_SECTION].split("\n"))
            for n, section in enumerate(batch, 1)
        )
        prompt = render_prompt(
            self._store, "analyze", sections="\n\n".join(shown), keys=", ".join(keys) or "none"
        )
        return ask(llm, prompt, replies.Analysed)

    def _keep(self, note: Note, statement: Statement) -> None:
        tags = {"type": [statement.type]}
        draft = Draft(
            statement.text,
            kind=Kind.INSIGHT,
            found_tags=tags,
            date=statement.day,
            at=said_at(note, statement.day, statement.lines),
            evidence=(Evidence(note.id, statement.lines),),
        )
        self._derived.add(note.scope, draft, Filter(frozenset({Kind.INSIGHT}), tags))

    def _covered(self, note: Note) -> set[int]:
        """A part that the user deleted still covers its lines, so that it does not come back."""
        return {
            line
            for first, last in knowledge.lines_cited(self._db, note, Kind.PART)
            for line in range(first, last + 1)
        }

    def _free_ids(self, note: Note) -> Iterator[str]:
        """The lowest first, so that an edited section gets its number back."""
        for number in count(1):
            old = notes.own(self._db, note.scope, id := f"{note.id}@P{{{number}}}")
            if old is None or old.record.retired:
                yield id

    def _still_holds(self, read: Note, erasures: int) -> bool:
        if notes.erasures(self._db) == erasures and knowledge.is_current(self._db, read):
            return True  # with no need to load a long text again
        now = notes.own(self._db, read.scope, read.id)
        return now is not None and now.state == State.LIVE and now.text.startswith(read.text)


def _batches(
    found: Sequence[Section], lines: Sequence[voice.Line]
) -> Iterator[tuple[list[Section], list[voice.Line]]]:
    """As many sections as suit one call to a model, and the writer's own lines among them."""
    starting = {line.lines[0]: line for line in lines}
    batches: list[list[Section]] = []
    for section in found:
        last = batches[-1] if batches else []
        if 0 < len(last) < CALL_SECTIONS and sum(s.tokens for s in [*last, section]) <= CALL_TOKENS:
            last.append(section)
        else:
            batches.append([section])
    for batch in batches:
        numbers = (n for section in batch for n in range(section.lines[0], section.lines[1] + 1))
        yield batch, [starting[n] for n in numbers if n in starting]


def _is_grounded(theme: "replies.ThemeReply", section: Section) -> bool:
    """It adds no figure and no name of its own, and is mostly in the section's words."""
    source = f"{section.heading} {section.text}"
    has_title = theme.title.strip() and likeness.figures(theme.title) <= likeness.figures(source)
    return bool(has_title) and not grounding.adds_to(theme.summary, source, GROUNDED)


def _bettered(
    plain: Theme, theme: "replies.ThemeReply", section: Section, keys: Sequence[str]
) -> Theme:
    known = likeness.subject(f"{section.heading} {section.text}")
    topics = [
        shorten(topic.lower(), 40) for topic in theme.topics if likeness.subject(topic) & known
    ]
    tags = {key: [shorten(theme.tags[key], 40)] for key in keys if theme.tags.get(key, "").strip()}
    title = theme.title if likeness.subject(theme.title) & known else plain.title
    return Theme(
        shorten(title, themes.TITLE),
        shorten(theme.summary, 2 * themes.SUMMARY),
        {"topic": [*dict.fromkeys(topics)][: themes.MOST_TOPICS] or plain.tags["topic"]} | tags,
    )


def _part(note: Note, id: str, section: Section, theme: Theme, keys: Sequence[str]) -> Draft:
    inherited = {key: note.tags[key] for key in (*INHERITED, *keys) if key in note.tags}
    return Draft(
        f"{theme.title}\n{theme.summary}",
        id,
        Kind.PART,
        found_tags=theme.tags | inherited,
        date=date.fromordinal(section.passages[0].day),
        record=PartRecord(is_event=not (voice.is_reference(note) or names_tasks(section.heading))),
        evidence=(Evidence(note.id, section.lines),),
    )
