"""A correction takes the place of what it corrects, and changes nothing else."""

from collections.abc import Sequence
from datetime import date

from keep.core.errors import BadInput
from keep.core.model import Draft, Filter, Kind, Lines, Note, Tags, digest
from keep.core.provenance import Provenance, Route
from keep.core.records import CorrectionRecord
from keep.derive import statements
from keep.derive.grounding import stands_in
from keep.derive.skills.lessons import Lesson
from keep.ingest.splitting import split
from keep.language import likeness
from keep.language.dates import due_in
from keep.language.terms import words
from keep.memory.facet import Facet
from keep.memory.own import OwnNotes
from keep.memory.seen import LINES
from keep.store import links, notes, passages
from keep.store.passages import Passage

_STATED = Filter(frozenset({Kind.CONCLUSION, Kind.INSIGHT}))


class Correcting(Facet):
    def correct(
        self, name: str, text: str, version: int | None = None, by_agent: bool = False
    ) -> Note:
        """`name` may end in lines, as the block shows a file. `version` is the one that was
        read."""
        if not (self._scope.is_owner and self._binding.speaker == self._scope.audience):
            raise BadInput("Only the owner can correct memory, in their own chat. Ask them to.")
        if not words(text):
            raise BadInput("There is no text to store. Say what is right.")
        name, lines = _with_lines(name)
        with self._undoable("correction"):
            [old] = OwnNotes(self._binding).notes([name])
            if version is not None and old.version != version:
                raise BadInput("The note has changed since you opened it. Reload, and try again.")
            whose = Provenance.of_agent(self._scope.agent, Route.TOOL) if by_agent else Provenance()
            if old.kind in (Kind.FILE, Kind.MESSAGE):
                return self._passages(old, lines, text, whose)
            if old.kind in (Kind.CONCLUSION, Kind.INSIGHT):
                return self._stand_in(old, None, self._quoted_by(old), [old], text, whose)
            if old.kind == Kind.SKILL:
                given = Lesson.parse(text)
                parts = {"advice": given.advice, "when": given.when, "why": given.why}
                return self._engine.skills.edit(old, **{k: v for k, v in parts.items() if v})
            return self._in_place(old, text)

    def _in_place(self, old: Note, text: str) -> Note:
        writer, tags = self._engine.writer, Tags()
        if "act" in old.tags:
            day, rest = due_in(text, date.today())
            tags = {"due": [str(day)]} if day else {}
            if day and not likeness.subject(rest):  # only a day was given
                text = " ".join([*due_in(old.text, old.date)[1].split(), f"(due {day})"])
        return writer.amend(writer.put(old.scope, Draft(text, old.id, tags=tags)), edited=True)

    def _passages(self, old: Note, lines: Lines | None, text: str, whose: Provenance) -> Note:
        """The text is the old one with some of it edited, or else just what is right."""
        first, last = lines or (1, old.text.count("\n") + 1)
        every = passages.of_note(self._db, old)
        among = [p for p in every if p.first_line <= last and p.last_line >= first]
        wrong = [passage for passage in among if not stands_in(passage.text, text)]
        if not wrong:
            raise BadInput(f"That changes no line of {old.id}. `keep get` shows its text.")
        if len(wrong) < len(among):
            new = (c.text for c in split(text, True) if not stands_in(c.text, old.text))
            text = "\n".join(new) or "Withdrawn."
        elif lines is None:
            wrong = [self._closest(wrong, text)]
        cited = links.derived(self._db, old.scope, old, _STATED)
        said = " ".join(passage.text for passage in wrong)
        facts = [fact for fact in cited if stands_in(fact.tag("quote") or fact.text, said)]
        place = (wrong[0].first_line, wrong[-1].last_line)
        return self._stand_in(old, place, wrong, facts, text, whose)

    def _closest(self, among: Sequence[Passage], text: str) -> Passage:
        wanted = likeness.subject(text)
        shared = [len(wanted & likeness.subject(passage.text)) for passage in among]
        best = [
            passage for passage, count in zip(among, shared, strict=True) if count == max(shared)
        ]
        if len(best) > 1:
            rows = self._engine.models.embedder.embed([text, *(p.text for p in best[:200])])
            return best[int((rows[1:] @ rows[0]).argmax())]
        return best[0]

    def _quoted_by(self, fact: Note) -> list[Passage]:
        quote = fact.tag("quote") or fact.text
        cited = {item.id for item in links.evidence(self._db, fact.scope, fact)}
        sources = filter(None, (notes.get(self._db, fact.scope, id) for id in cited))
        every = (passage for source in sources for passage in passages.of_note(self._db, source))
        return [p for p in every if stands_in(quote, p.text) or stands_in(p.text, quote)]

    def _stand_in(
        self,
        old: Note,
        lines: Lines | None,
        wrong: Sequence[Passage],
        facts: Sequence[Note],
        text: str,
        whose: Provenance,
    ) -> Note:
        """To correct the same thing again makes a new version of its correction."""
        inherited = ("peer", "type", "subject")
        tags = {key: fact.tags[key] for fact in facts for key in inherited if key in fact.tags}
        tags["corrects"] = [f"{old.id}:{lines[0]}-{lines[1]}" if lines else old.id]
        if "peer" in tags and statements.is_standing(text):
            tags["standing"] = ["yes"]
        wordings = tuple(sorted({passage.wording for passage in wrong}))
        draft = Draft(
            text,
            f"k{digest(f'{wordings or old.id}')[:8]}",
            Kind.CORRECTION,
            found_tags=tags,
            record=CorrectionRecord(edited=True, wordings=wordings),
            provenance=whose,
        )
        made = self._engine.writer.put(old.scope, draft, source="put")
        for fact in facts:
            self._engine.derived.supersede(fact, made)
        return made


def _with_lines(name: str) -> tuple[str, Lines | None]:
    found = LINES.search(name)
    if not found or ("://" in name and not name.startswith("file://")):
        return name, None
    numbers = [int(number[:9]) for number in found[0][1:].split("-")]
    return name[: found.start()], (numbers[0], numbers[-1])
