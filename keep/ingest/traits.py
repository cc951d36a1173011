"""What ranking needs to know of a passage besides its words and meaning."""

import re
from datetime import date
from pathlib import PurePosixPath

from keep.core.model import Kind, Note
from keep.core.provenance import Speaker
from keep.ingest.splitting import LEAD_IN, Chunk, unmarked
from keep.language.cue import Cue, Words
from keep.language.dates import periods_in
from keep.language.terms import DAY
from keep.store.passages import Trait

DATA_FILES = {".json", ".jsonl", ".ndjson", ".log", ".lock"}
SHORT_TEXT = 140  # characters; a longer sentence mostly explains its own "it"
FEW_WORDS = 6
LONGEST_PERIOD = 7  # days

_TIME_WORDS, _CHANGE_WORDS = Words("TIME_WORDS"), Words("CHANGE_WORDS")
_FIRST_PERSON = Words("FIRST_PERSON_WORDS")
_TELLS_A_TRAIT, _INSTRUCTS = Cue("TELLS_A_TRAIT"), Cue("INSTRUCTS")
_REFERS_BACK, _PROCESS_TALK = Cue("REFERS_BACK"), Cue("PROCESS_TALK")
_NAME_OR_NUMBER = re.compile(r"\d|[a-z] [A-Z]\w")
_QUESTION = re.compile(r"[?？](?!\w*=)[^.!?。！？]*$")


def is_data(note: Note) -> bool:
    return note.kind == Kind.FILE and PurePosixPath(note.id).suffix.lower() in DATA_FILES


def traits_of(note: Note, chunk: Chunk, words: list[str]) -> int:
    """`words` are the chunk's terms."""
    if is_data(note):
        return Trait.DATA.value
    text, whose = chunk.text, note.provenance
    if note.kind == Kind.CONCLUSION and "when" in note.tags and note.tag("type") != "fact":
        return (
            Trait.INSTRUCTION if note.tag("type") == "style" else Trait.PREFERENCE
        ).value | Trait.BY_OWNER.value * whose.is_owners
    asks, is_message = bool(_QUESTION.search(text)), note.kind == Kind.MESSAGE
    in_person = bool(whose.person) and not chunk.is_code
    is_reply = is_message and whose.speaker == Speaker.AGENT
    found = {
        Trait.ASKS: asks,
        Trait.CONTINUES: chunk.continues,
        Trait.CODE: chunk.is_code,
        Trait.TELLS_TIME: not _TIME_WORDS.of(text).isdisjoint(words),
        Trait.FIRST_PERSON: not _FIRST_PERSON.of(text).isdisjoint(words),
        Trait.REVISES: not _CHANGE_WORDS.of(text).isdisjoint(words),
        Trait.SPECIFIC: _NAME_OR_NUMBER.search(unmarked(text).split(": ", 1)[-1]),
        Trait.BY_OWNER: whose.is_owners,
        Trait.BY_ASSISTANT: is_reply,
        Trait.PROCESS: is_message and not whose.person and _PROCESS_TALK(text),
        Trait.LEADS_IN: LEAD_IN.search(text) and (is_reply or len(words) < FEW_WORDS),
        Trait.SENT: is_message and not is_reply,
        Trait.LASTING: in_person and _TELLS_A_TRAIT(_statement(text) if asks else text),
        Trait.INSTRUCTS: whose.is_owners and in_person and not asks and _INSTRUCTS(text),
        Trait.REFERS_BACK: in_person and len(text) < SHORT_TEXT and _REFERS_BACK(text),
    }
    return sum(trait.value for trait, holds in found.items() if holds)


def _statement(question: str) -> str:
    """What comes before the last clause, as in "I prefer trains, can you book one?"."""
    return question[: max(0, *map(question.rfind, ",，"))]


def day_terms(text: str, written: date) -> list[str]:
    """The days that a text speaks of, read against the day on which it was written."""
    periods = (period for period in periods_in(text, written) if period.days <= LONGEST_PERIOD)
    return [f"{DAY}{p.since.toordinal() + n}" for p in periods for n in range(p.days)]
