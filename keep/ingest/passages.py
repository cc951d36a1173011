"""Keeps a note's passages in step with its text, touching only those that changed."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import lru_cache
from os.path import basename, splitext

from keep.core.model import Kind, Note, State, estimate_tokens
from keep.ingest.forgotten import MARK
from keep.ingest.front_matter import front_matter
from keep.ingest.splitting import Chunk, split, unmarked
from keep.ingest.traits import day_terms, is_data, traits_of
from keep.language import sounds
from keep.language.dates import date_in, without_dates
from keep.language.stemming import own_stems
from keep.language.terms import SPEAKER, fold, terms, tokens
from keep.store import passages, vectors
from keep.store.database import Database
from keep.store.passages import Passage, Trait

PAUSE_SECONDS = 600  # after this, a message is on a new subject, unless a question waits
LATE_ANSWER_SECONDS = 3 * 3600
SELF_CONTAINED_TERMS = 5  # a shorter passage is a repeat only under the same heading

_NUMBER = re.compile(r"\d|[a-z] [A-Z]\w")
_QUESTION = re.compile(r"[?？](?!\w*=)[^.!?。！？]*$")
_BY_PLACE = (Trait.SPOKEN | Trait.UNDATED).value
_NUMBER = re.compile(r"\d+")
_TIMESTAMP = re.compile(r"[-*+\s[(]*(?:\d{4}-\d\d-\d\d[T ]?|\d\d?:\d\d[\d:.]*Z?)+\W")
_LABELS = {Kind.DIGEST: ("topic", "aspect"), Kind.CONCLUSION: ("when",)}
_MARKUP = re.compile(r"[*`#|]+")


def index_note(db: Database, note: Note, anew: bool = False) -> None:
    """Runs in the writer's transaction. `anew` keeps none of the passages that it had."""
    if anew:
        passages.remove(db, [passage.pk for passage in passages.of_note(db, note)])
    old: dict[tuple[str, str, str], list[Passage]] = defaultdict(list)
    for passage in reversed(passages.of_note(db, note)):
        old[passage.text, passage.heading, passage.speaker].append(passage)
    added, moved = [], []
    pk = passages.last_pk(db)
    before = _said_before(db, note) if note.thread else None
    section, day = 0, note.date.toordinal()
    # A file such as MEMORY.md is dated by its last change, which must not renew its old lines.
    undated = note.kind == Kind.FILE and not (date_in(note.id) or note.tag("date"))
    chunks = [*_chunks(note)]
    speakers, by_sound = _speakers(chunks), bool(sounds.CYRILLIC.search(note.text))
    for chunk in chunks:
        if chunk.section != section and not note.thread:
            before, section = None, chunk.section
        twins = old[chunk.text, _heading(chunk), chunk.speaker]
        found = twins.pop() if twins else _passage(db, note, chunk, pk := pk + 1, by_sound)
        headed = _day_of(note, chunk)
        speaks = note.kind == Kind.MESSAGE or (section, chunk.speaker) in speakers
        by_place = Trait.SPOKEN.value * speaks | Trait.UNDATED.value * (undated and not headed)
        before = found._replace(
            day=headed or (min(found.day, day) if undated else day),
            traits=found.traits & ~_BY_PLACE | by_place,
            previous=before.pk if before else 0,
            section=before.section if before else found.pk,
            first_line=chunk.lines[0],
            last_line=chunk.lines[1],
        )
        if not found.section:
            added.append(before)
        elif found != before:
            moved.append(before)
    passages.remove(db, sorted(passage.pk for twins in old.values() for passage in twins))
    passages.move(db, moved)
    passages.add(db, added)


def found_by(note: Note) -> str:
    """A digest's topics and aspects, or the messages that a fact bears on, as its heading."""
    return "; ".join(
        label for key in _LABELS.get(note.kind, ()) for label in note.tags.get(key, ())
    )


def embedded_text(heading: str, speaker: str, text: str) -> str:
    """Free of dates, file names and neighbours, so that neither a move nor a repeat costs more."""
    words = unmarked(text)
    if speaker and speaker not in words[: len(speaker) + 16]:
        words = f"{speaker}: {words}"
    # The nearest heading alone, and last: a long path would drown a short line.
    topic = _topic(heading).rpartition(" > ")[2]
    return " ".join(_MARKUP.sub(" ", f"{words} ({topic})" if topic else words).split()) or text


def embedded_texts(text: str) -> list[str]:
    """What would be embedded for a note of this text."""
    return [embedded_text(_heading(chunk), chunk.speaker, chunk.text) for chunk in split(text)]


def _said_before(db: Database, note: Note) -> Passage | None:
    last = passages.last_said(db, note, LATE_ANSWER_SECONDS)
    if last and last.traits & Trait.ASKS:
        return last
    return passages.last_said(db, note, PAUSE_SECONDS)


def _chunks(note: Note) -> Iterator[Chunk]:
    if note.state != State.LIVE:
        return
    fields, skipped = ({}, 0) if note.kind == Kind.MESSAGE else front_matter(note.text)
    if shown := "; ".join(f"{key}: {', '.join(values)}" for key, values in fields.items()):
        for chunk in split(shown):
            yield replace(chunk, lines=(1, skipped), speaker="", section=-1)
    sender, labels = _sender_name(note), found_by(note)
    text = "\n" * skipped + "".join(note.text.split("\n", skipped)[skipped:])
    for chunk in _split(text, note.kind == Kind.MESSAGE and bool(note.provenance.person)):
        chunk = replace(chunk, headings=(labels,)) if labels else chunk
        yield replace(chunk, speaker=sender) if sender and not chunk.speaker else chunk


def _speakers(chunks: list[Chunk]) -> set[tuple[int, str]]:
    """Each section's labels that take turns. One that stands alone is a `Note:`, and no person."""
    turns = Counter((chunk.section, chunk.speaker) for chunk in chunks if chunk.speaker)
    recurring = Counter(section for (section, _), count in turns.items() if count > 1)
    return {key for key, count in turns.items() if count > 2 or recurring[key[0]] > 1}


def _day_of(note: Note, chunk: Chunk) -> int:
    """That of the nearest dated heading, or 0. A log's name outweighs the title on top of it."""
    if note.kind == Kind.MESSAGE:  # it was said on one day, whatever days a plan in it names
        return 0
    is_log = note.kind == Kind.FILE and _is_dated(note.id)
    return _outline(chunk.headings[is_log:])[1]


@lru_cache(maxsize=64)
def _is_dated(path: str) -> bool:
    return date_in(basename(path)) is not None


def _split(text: str, by_sentence: bool) -> Iterator[Chunk]:
    text = re.sub(f"(?m)^{re.escape(MARK)}$", "", text) if MARK in text else text
    return split(text, by_sentence)


def _heading(chunk: Chunk) -> str:
    return " > ".join([*_outline(chunk.headings)[0], *chunk.parents])


@lru_cache(maxsize=64)
def _outline(headings: tuple[str, ...]) -> tuple[list[str], int]:
    """The headings that say more than a date, and the day of the nearest that has one, or 0."""
    days = [day.toordinal() for day in map(date_in, headings) if day]
    path = [name for name in headings if not date_in(name) or _topic(name)]
    return path, days[-1] if days else 0


@lru_cache(maxsize=64)
def _topic(heading: str) -> str:
    names = (" ".join(name.split()).strip(" -–—:,()[]") for name in heading.split(" > "))
    bare = (without_dates(name).strip(" -–—:,()[]") for name in names)
    return " > ".join(name for name in bare if re.search(r"[^\W\d]", name))


def _passage(db: Database, note: Note, chunk: Chunk, pk: int, by_sound: bool) -> Passage:
    heading, day = _heading(chunk), _day_of(note, chunk) or note.date.toordinal()
    own = terms(chunk.text)
    traits = traits_of(note, chunk, own)
    days = day_terms(chunk.text, date.fromordinal(day)) if traits & Trait.TELLS_TIME else []
    topic = _topic(heading)
    stamp = _TIMESTAMP.match(chunk.text)
    said = terms(chunk.text[stamp.end() :]) if stamp else own
    context = topic if len(said) < SELF_CONTAINED_TERMS else ""
    sender = note.provenance.peer if note.kind == Kind.MESSAGE else ""
    wording = " ".join([context, chunk.speaker, sender, *said])
    is_reply = note.kind == Kind.MESSAGE and not note.provenance.person
    label = "" if is_reply else chunk.speaker
    # In "Bob: hi", sent by Ann, either may be the one who is asked about.
    about = _about(topic, _title(note), f"{label} {_sender_name(note)}")
    foreign = own_stems(fold(chunk.text), tokens(chunk.text))
    foreign += sounds.of_latin(fold(f"{topic} {chunk.text}")) if by_sound else ()
    embedded = embedded_text(heading, chunk.speaker, chunk.text)
    return Passage(
        pk=pk,
        note=note.pk,
        previous=0,
        section=0,
        vector=vectors.reserve(db, embedded, 0 if is_data(note) else day),
        day=day,
        tokens=estimate_tokens(chunk.text),
        traits=traits | Trait.NAMES_A_DAY.value * bool(days),
        wording=_hash(wording),
        pattern=_hash(_NUMBER.sub("0", wording)),
        first_line=0,
        last_line=0,
        heading=heading,
        speaker=chunk.speaker,
        text=chunk.text,
        terms=" ".join(dict.fromkeys([*own, *about, *days, *foreign])),
    )


def _hash(text: str) -> int:
    return zlib.crc32(text.encode()) >> 1


def _sender_name(note: Note) -> str:
    return (note.tag("name") or "") if note.kind == Kind.MESSAGE else ""


def _title(note: Note) -> str:
    return splitext(basename(note.id))[0] if note.kind == Kind.FILE else ""


@lru_cache(maxsize=64)
def _about(topic: str, title: str, speaker: str) -> list[str]:
    names = terms(speaker)
    return [*terms(f"{topic} {without_dates(title)}"), *names, *(SPEAKER + n for n in names)]
