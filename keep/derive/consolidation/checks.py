"""Whether a change may be made. The answer is never trusted: only the evidence that it cites."""

from collections.abc import Callable
from datetime import date

from keep.core.model import Kind, Note
from keep.core.records import DerivedRecord
from keep.derive import grounding
from keep.derive.commitments.commitment import Commitment
from keep.derive.consolidation.answer import DigestLine, Proposal
from keep.derive.consolidation.lines import EvidenceLine
from keep.derive.consolidation.request import ConsolidationRequest
from keep.language.cue import Cue
from keep.language.dates import periods_in
from keep.language.shared_cues import DONE

LONGEST_TEXT = 500
SOON = 6  # lines
OWN_WORDS, OWN_WORDS_IN_A_DIGEST = 0.4, 0.3
_THE_OWNER = Cue("THE_OWNER")
_OF_ANYONE, _OF_A_PERSON = ("fact", "preference"), ("preference", "instruction")

AreRelated = Callable[[str, str], bool]


def fault_of(change: Proposal, request: ConsolidationRequest, related: AreRelated) -> str | None:
    """Why it is refused, if it is."""
    line, entry = request.line(change.line), request.entry(change.entry)
    if line is None or not grounding.is_quotation(change.quote, f"{line.heading} {line.text}"):
        return "its quotation is not in the line that it cites"
    if line.is_quoted:
        return "it rests on someone else's words"
    if change.entry and entry is None:
        return "it names an entry that was not in the request"
    is_owners = entry and (entry.kind == Kind.CORRECTION or entry.record.edited)
    if is_owners and change.action != "close":
        return "the entry is the owner's own"
    if change.action in ("add", "replace", "dispute"):
        return _fault_of_statement(change, line, entry, request) or _fault_of_rivals(
            change, line, entry, request, related
        )
    if entry is None:
        return "it names no entry"
    if not _bears_on(change, line, entry, request, related):
        return "the line is about something else"
    if change.action == "confirm":
        # Or it would count as settled, and never gain the words that only its own line can give.
        needs_own_line = entry.kind != Kind.COMMITMENT and _is_guess(entry)
        if needs_own_line and not (change.against or line.lies_in(request.cited[entry.pk])):
            return "a guess is confirmed by its own line"
        return _fault_of_rivals(change, line, None, request, related)
    return _fault_of_ending(change, line, entry, request)


def fault_of_digest(digest: DigestLine, request: ConsolidationRequest) -> str | None:
    if not (lines := digested(digest, request)):
        return "it cites no new line, or only someone else's words"
    return fault_of_text(digest.text, lines, share=OWN_WORDS_IN_A_DIGEST)


def fault_of_text(
    text: str, lines: list[EvidenceLine], entry: Note | None = None, share: float = OWN_WORDS
) -> str | None:
    if not text.strip() or len(text) > LONGEST_TEXT:
        return "its text is empty or too long"
    added = grounding.adds_to(text, f"{_wording(lines)} {entry.text if entry else ''}", share)
    return added and f"its lines do not hold {added}"


def digested(digest: DigestLine, request: ConsolidationRequest) -> list[EvidenceLine]:
    lines = (request.new[n - 1] for n in sorted(set(digest.lines)) if 1 <= n <= len(request.new))
    return [line for line in lines if not line.is_quoted]


def cited(change: Proposal, request: ConsolidationRequest) -> list[EvidenceLine]:
    lines = map(request.line, dict.fromkeys([change.line, *change.also[:8]]))
    return [line for line in lines if line and not line.is_quoted]


def is_personal(change: Proposal, entry: Note | None) -> bool:
    """By its words too, since an answer can say anything of itself."""
    names_owner = _THE_OWNER.opening(change.text) > 0
    says_so = change.personal or change.kind in _OF_A_PERSON
    return says_so or names_owner or bool(entry and entry.tag("peer"))


def _bears_on(
    change: Proposal,
    line: EvidenceLine,
    entry: Note,
    request: ConsolidationRequest,
    related: AreRelated,
) -> bool:
    if line.is_about(entry.text):
        return True
    if entry.kind != Kind.COMMITMENT:
        return related(entry.text, line.text)
    # "Got it, thanks" shares no word with its task, but comes soon after it.
    own = request.own_number(entry)
    is_soon_after = own is not None and own < change.line <= min(own + SOON, len(request.new))
    return change.action == "close" and _is_guess(entry) and is_soon_after


def _fault_of_statement(
    change: Proposal, line: EvidenceLine, entry: Note | None, request: ConsolidationRequest
) -> str | None:
    lines, whose = cited(change, request), line.source.provenance
    of_a_person = change.kind not in ("commitment", "lesson") and is_personal(change, entry)
    # A reply may only repeat what a page or a tool said, and so lends no words either.
    if of_a_person and any(e.is_reply or e.source.provenance.person != whose.person for e in lines):
        return "only a person's own words, or the agent's log, can tell of that person"
    if change.kind == "instruction" and not whose.is_owners:
        return "only the owner gives instructions"
    if not whose.is_first_hand and (change.kind not in _OF_ANYONE or _THE_OWNER(change.text)):
        return "a guest tells of themselves alone"
    if change.kind == "commitment" and line.is_reply:
        return "the agent's reply makes no commitment of the owner's"
    return fault_of_text(change.text, lines, entry)


def _fault_of_rivals(
    change: Proposal,
    line: EvidenceLine,
    entry: Note | None,
    request: ConsolidationRequest,
    related: AreRelated,
) -> str | None:
    rivals = [request.line(number) for number in change.against]
    if change.action in ("replace", "dispute") and not (entry or rivals):
        return "it names nothing that it goes against"
    if entry and (entry.kind == Kind.COMMITMENT or change.kind == "commitment"):
        return "a commitment is closed, not replaced"
    others = [*filter(None, [entry]), *(rival.source if rival else None for rival in rivals)]
    for other in others:
        if other is None:
            return "it goes against a line that is not there"
        if other.kind in (Kind.NOTE, Kind.CORRECTION) and other.provenance.is_owners:
            return "it goes against a note that the owner stored, which only they can correct"
        person = other.provenance.person
        if person and person != line.source.provenance.person and change.action != "dispute":
            return "only a person can take back their own words"
    statement = f"{change.subject} {change.text or line.text}"
    texts = [entry.text] if entry else []
    texts += [f"{rival.heading} {rival.text}" for rival in rivals if rival]
    is_near = all(related(statement, text) for text in texts)
    return None if is_near else "what it goes against is about something else"


def _fault_of_ending(
    change: Proposal, line: EvidenceLine, entry: Note, request: ConsolidationRequest
) -> str | None:
    if change.action == "dismiss":
        return None if _is_guess(entry) else "only a guess can be dismissed"
    if entry.kind != Kind.COMMITMENT:
        return "only a commitment can be closed"
    sets_it = line.lies_in(request.cited[entry.pk]) or grounding.stands_in(entry.text, line.text)
    only_repeats = sets_it and not DONE(line.text)
    if line.day < Commitment.of(entry).made or only_repeats:
        return "the line only repeats the commitment, or came before it"
    return None


def _is_guess(entry: Note) -> bool:
    if entry.kind == Kind.COMMITMENT:
        return Commitment.of(entry).is_guess
    return not DerivedRecord.of(entry).confirmed


def _wording(lines: list[EvidenceLine]) -> str:
    """All that a statement may draw on: the lines, their days, and the days that they speak of."""
    days = {line.day for line in lines}
    days |= {period.since for line in lines for period in periods_in(line.text, line.day)}
    said = (f"{line.passages[0].heading} {line.text}" for line in lines)
    return " ".join([*said, *map(_spelled, days)])


def _spelled(day: date) -> str:
    return f"{day} {day:%A %B %b} {day.day} {day.month}"
