"""Makes the changes that passed, inside the caller's transaction."""

from collections.abc import Sequence
from datetime import date

from keep.core.model import Draft, Filter, Kind, Note, State
from keep.core.provenance import Provenance
from keep.core.records import DerivedRecord
from keep.core.text import shorten
from keep.derive import statements
from keep.derive.commitments.tracking import Commitments
from keep.derive.consolidation import checks
from keep.derive.consolidation.answer import DigestLine, Proposal
from keep.derive.consolidation.lines import EvidenceLine
from keep.derive.consolidation.request import TYPES, ConsolidationRequest
from keep.derive.derived import Derived, precedence
from keep.derive.grounding import stands_in
from keep.ingest.writer import Writer
from keep.language import likeness
from keep.recall.course import IMPORTANCE
from keep.store import journal, links, notes
from keep.store.database import Database

MOST_LABELS, LONGEST_LABEL = 3, 100

_STATED = Filter(frozenset({Kind.CONCLUSION, Kind.INSIGHT}))


class Applier:
    def __init__(
        self,
        db: Database,
        writer: Writer,
        derived: Derived,
        commitments: Commitments,
        request: ConsolidationRequest,
    ) -> None:
        self._db, self._writer, self._derived = db, writer, derived
        self._commitments, self._request, self._scope = commitments, request, request.scope

    def change(self, change: Proposal) -> Note | None:
        """The note that it made or changed. None if that has gone since, or is kept out."""
        lines, entry = checks.cited(change, self._request), self._entry(change.entry)
        against = [*filter(None, map(self._request.line, change.against))]
        if change.entry and entry is None:
            return None
        if entry:  # so that an undo keeps it from a recheck, even if only its rivals change
            journal.touch(self._db, entry.pk)
        if entry and change.action == "dismiss" and entry.kind != Kind.COMMITMENT:
            return self._writer.set_state(entry, State.DELETED)
        if entry and change.action in ("close", "dismiss"):
            ended = "withdrawn" if change.dropped else "fulfilled"
            status = "dismissed" if change.action == "dismiss" else ended
            return self._commitments.close_from_evidence(
                entry, status, lines[0].evidence, lines[0].day
            )
        if entry and change.action == "confirm":
            return self._outweigh(self._confirmed(entry, change, lines), None, against)
        if change.kind == "commitment":
            return self._commitments.add(
                lines[0].source, change.text, lines[0].evidence, lines[0].day
            )
        made = self._derived.put(self._scope, self._draft(change, lines, entry))
        if made is None or made.state != State.LIVE:
            return None
        if change.action != "dispute":
            return self._outweigh(made, entry, against)
        rivals = [*filter(None, [entry]), *self._rivals(against, made)]
        for rival in reversed(rivals):  # the first that it names is shown as its other side
            self._writer.amend(rival, disputes=made.id, confirmed=True)
            made = self._writer.amend(made, disputes=rival.id)
        return made

    def digest(self, digest: DigestLine) -> Note | None:
        lines = checks.digested(digest, self._request)
        draft = Draft(
            _digest_text(digest, lines),
            self._derived.name(self._scope, Kind.DIGEST, f"{lines[0].day} {digest.text}"),
            Kind.DIGEST,
            found_tags={
                "topic": _labels(digest.topics),
                "aspect": _labels(digest.aspects),
                "importance": [digest.importance] if digest.importance in IMPORTANCE else [],
            },
            date=lines[0].day,
            at=lines[0].at,
            record=DerivedRecord(confirmed=True),
            evidence=tuple(line.evidence for line in lines),
        )
        return self._derived.put(self._scope, draft)

    def _entry(self, id: str) -> Note | None:
        """As it now stands: an earlier change of this answer may have ended it."""
        note = notes.own(self._db, self._scope, id) if id else None
        return note if note and note.state == State.LIVE else None

    def _confirmed(self, entry: Note, change: Proposal, lines: list[EvidenceLine]) -> Note:
        """It gains words only from the notes that it rests on, and so is forgotten with them."""
        sources = {place.id for place in self._request.cited[entry.pk]}
        own = [line for line in lines if line.source.id in sources]
        if entry.kind == Kind.COMMITMENT:
            is_sound = own and not checks.fault_of_text(change.text, own, entry)
            return self._commitments.confirm_from_evidence(entry, change.text if is_sound else "")
        if lines[0].source.provenance == entry.provenance and change.line not in change.against:
            self._derived.cite(entry, [lines[0].evidence])
        if own and entry.kind == Kind.CONCLUSION and (when := _labels(change.when)):
            tags = entry.found_tags | {"when": when}
            draft = Draft(entry.text, entry.id, entry.kind, found_tags=tags)
            entry = self._writer.offer(self._scope, draft) or entry
        return self._writer.amend(entry, confirmed=True)

    def _draft(self, change: Proposal, lines: Sequence[EvidenceLine], entry: Note | None) -> Draft:
        line, whose = lines[0], lines[0].source.provenance
        kind = Kind.INSIGHT if change.kind == "lesson" else Kind.CONCLUSION
        tags = {"type": TYPES[change.kind], "quote": shorten(change.quote, 300)}
        tags["subject"] = shorten(change.subject.lower(), 60) or "general"
        is_personal = checks.is_personal(change, entry)
        if kind == Kind.CONCLUSION and (is_personal or not whose.is_first_hand):
            tags["peer"] = whose.person or "owner"
            if whose.person and statements.is_standing(line.text):
                tags["standing"] = "yes"
        when = _labels(change.when) if kind == Kind.CONCLUSION else []
        return Draft(
            change.text,
            self._derived.name(self._scope, kind, f"{tags.get('peer')} {change.text}"),
            kind,
            found_tags={key: [value] for key, value in tags.items()} | {"when": when},
            date=line.day,
            at=line.at,
            record=DerivedRecord(confirmed=True, hearsay=not whose.person),
            evidence=tuple(each.evidence for each in lines),
        )

    def _rivals(self, against: Sequence[EvidenceLine], statement: Note) -> list[Note]:
        """For each line that it goes against, the facts that quote it, or else the line itself."""
        found: list[Note] = []
        for line in against:
            cited = links.derived(self._db, self._scope, line.source, _STATED)
            quoting = [n for n in cited if stands_in(n.tag("quote") or n.text, line.text)]
            own = [n for n in quoting if not (n.record.edited or _is_another_matter(n, statement))]
            found += own or self._as_fact(line, statement)
        return [note for note in found if note.pk != statement.pk]

    def _as_fact(self, line: EvidenceLine, like: Note) -> list[Note]:
        whose = line.source.provenance
        shared = ("type", "subject", "peer") if not line.is_reply else ("type", "subject")
        draft = Draft(
            line.text,
            self._derived.name(self._scope, like.kind, f"{line.day} {line.text}"),
            like.kind,
            found_tags={key: like.tags[key] for key in shared if key in like.tags},
            date=line.day,
            at=line.at,
            record=DerivedRecord(confirmed=True, hearsay=not whose.person),
            evidence=(line.evidence,),
        )
        return [] if line.is_quoted else [*filter(None, [self._derived.put(self._scope, draft)])]

    def _outweigh(self, note: Note, entry: Note | None, against: Sequence[EvidenceLine]) -> Note:
        """The later holds, in whatever order the two were read."""
        entries = [entry] if entry and entry.pk != note.pk else []
        stronger = [e for e in entries if _outweighs(e.date, e.provenance, precedence(e), note)]
        for line in sorted(against, key=lambda line: -line.at):
            whose = line.source.provenance
            if not stronger and _outweighs(line.day, whose, (bool(whose.person), line.at), note):
                stronger = self._rivals([line], note)
        if stronger:
            return self._derived.supersede(note, self._writer.amend(stronger[0], confirmed=True))
        for rival in {n.pk: n for n in (*entries, *self._rivals(against, note))}.values():
            self._derived.supersede(rival, note)
        return note


def _outweighs(
    day: date, whose: Provenance, its_precedence: tuple[bool, float], note: Note
) -> bool:
    """A day's logs are in no sure order, so within a day the model's word decides."""
    is_tie = day == note.date and not (whose.person or note.provenance.person)
    return its_precedence > precedence(note) and not is_tie


def _digest_text(digest: DigestLine, lines: list[EvidenceLine]) -> str:
    """What happened, and then what the agent replied.

    A reply may only repeat a page, so its words never pass for anyone else's.
    """
    text, reply = (" ".join(part.split()) for part in (digest.text, digest.reply))
    others, share = [line for line in lines if not line.is_reply], checks.OWN_WORDS_IN_A_DIGEST
    if checks.fault_of_text(text, others, share=share):
        text += " [by the agent's account]"
    is_sound = others != lines and not checks.fault_of_text(reply, lines, share=share)
    return f"{text}\n\n{reply}" if is_sound else text


def _is_another_matter(note: Note, statement: Note) -> bool:
    """One sentence can yield several facts, of which a change touches only one."""
    one, other = (f"{each.tag('subject') or ''} {each.text}" for each in (note, statement))
    # A preference that a rule picked out has the whole sentence for its text.
    is_another_type = "when" in note.tags and note.tag("type") != statement.tag("type")
    return not likeness.is_about(one, other) if "quote" in note.tags else is_another_type


def _labels(given: Sequence[str]) -> list[str]:
    """They are meant to be other words than the evidence has, and so no block shows them."""
    labels = (shorten(label.lower(), LONGEST_LABEL) for label in given if label.strip())
    return [*dict.fromkeys(labels)][:MOST_LABELS]
