"""Whose words a note holds, and which of its lines are the writer's own."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from pathlib import PurePosixPath

from keep.ingest.splitting import unmarked
from keep.model import OWNER, Kind, Lines, Note
from keep.store import knowledge
from keep.store.database import Database

AGENT = "agent"
OWNER_FILES = {"user.md", "identity.md", "memory.md"}
AGENT_FILES = {"soul.md", "agents.md", "tools.md", "bootstrap.md"}
PROSE = {"", ".md", ".markdown", ".txt", ".org", ".rst"}
LONGEST_LINE = 2000

_HIDDEN = re.compile(
    r"^[ \t>]*(?:[-*+] +)?(```|~~~)[^`\n]*$(?s:.*?)(?:^[ \t>]*\1|\Z)|^[ \t]*<!--(?s:.*?)(?:-->|\Z)",
    re.MULTILINE,
)
_PASTED = re.compile(
    r"^\W*(?:(?:begin )?forwarded (?:message|from)|original message|fwd?:|from: .*@"
    r"|转发的?(?:消息|邮件)|原始邮件)"
    r"|^.{0,200}(?:\b(?:wrote|writes|said|says|sent (?:me )?this|replied|(?:e-?mail|message|text"
    r"|letter) (?:I got )?from [^:\n]{1,40})|写道|说|发来的?\w{0,4})[:：][ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)
_QUOTED = re.compile(
    r"\"[^\"]*\"|“[^“”]*”|「[^「」]*」|`[^`]*`|(?<!\w)['‘](?:[^'‘’]|(?<=\w)['’](?=\w))*+['’]"
)
_SENTENCE = re.compile(
    r"(?:[^.!?。！？]|[.!?](?![\s*]|$)|(?<=\b[A-Z][rs])\.|(?<=\.\w)\.)+[.!?。！？]*"
)
_ITEM = re.compile(r"\s*(?:[-*+•·]\s|\d{1,3}(?:[.)]\s|[、）])|[-*]?\[.?\]|[☐☑☒⬜✅#|>【])")
_OURSELVES = {"me", "i", "user", "owner", "assistant", "agent", "我", "用户", "助手"}


@dataclass(frozen=True)
class Line:
    """A bullet or a line of prose, with any lines that it wraps onto."""

    text: str
    lines: Lines
    headings: tuple[str, ...]
    """With the bullets that it is nested in."""
    section: int
    day: date
    spoken: bool
    """It is somebody else's turn in a transcript."""


def subject_of(note: Note) -> str | None:
    """`owner` or `agent`, for a file that describes one of them."""
    name = PurePosixPath(note.id).name.lower() if note.kind == Kind.FILE else ""
    named = OWNER if name in OWNER_FILES else AGENT if name in AGENT_FILES else None
    tagged = note.user_tags.get("about", [""])[0]
    return tagged if tagged in (OWNER, AGENT) else named


def is_trusted(note: Note) -> bool:
    """Whether its tags may be taken at their word. A web page or a guest can claim anything."""
    return note.scope.is_owner and "web" not in note.tags.get("source", ())


def is_first_hand(note: Note) -> bool:
    """Whether it is prose that the owner or their agent wrote for themselves."""
    if "web" in note.tags.get("source", ()) or note.id.startswith(("http://", "https://", ".")):
        return False
    if note.kind == Kind.MESSAGE:
        # What the agent says to a guest may be what the guest told it to say.
        by_agent = note.tag("role") == "assistant" and note.scope.is_owner
        return "forwarded" not in note.tags and (by_agent or note.tag("sender") == OWNER)
    if note.kind == Kind.FILE and PurePosixPath(note.id).suffix.lower() not in PROSE:
        return False
    return note.scope.is_owner and note.kind in (Kind.FILE, Kind.NOTE)


def own_lines(db: Database, note: Note, since: int = 1) -> Iterator[Line]:
    """Without code, comments and quotations, from the section that leads up to line `since`.

    The structure is that of the note's stored passages, so the markdown is not parsed again.
    """
    spans = knowledge.spans(db, note, since)
    lines = _without_others(note).split("\n")
    turns = Counter((span.section, span.speaker) for span in spans)
    done = 0
    for span in spans:
        name = span.speaker if note.kind != Kind.MESSAGE else ""
        other = bool(name) and name.lower() not in _OURSELVES
        headings = tuple(span.heading.split(" > ")) if span.heading else ()
        day, line = date.fromordinal(span.day), None
        for number in range(max(done, span.first_line - 1) + 1, span.last_line + 1):
            text = lines[number - 1][:LONGEST_LINE].rstrip()
            if line and _wraps(line.text, text):
                line = replace(
                    line, text=f"{line.text} {text.strip()}", lines=(line.lines[0], number)
                )
                continue
            if line:
                yield line
            spoken = other and (turns[span.section, name] > 1 or _speaks(text, name))
            line = Line(text, (number, number), headings, span.section, day, spoken)
            if not text or unmarked(text).startswith(">"):
                line = None
        if line:
            yield line
        done = max(done, span.last_line)


def sentences(text: str) -> Iterator[tuple[str, str]]:
    """Each sentence, and the same in lower case with what it quotes blanked out."""
    bare = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text).replace("’", "'")
    for found in _SENTENCE.finditer(bare):
        if said := found[0].strip(" *").lower():
            yield text[found.start() : found.end()].strip(" *"), said


def _without_others(note: Note) -> str:
    """Line numbers stay as they were."""

    def blank(found: re.Match[str]) -> str:
        return "\n" * found[0].count("\n")

    text = note.text
    if "```" in text or "~~~" in text or "<!--" in text:
        text = _HIDDEN.sub(blank, text)
    if note.kind == Kind.MESSAGE and (pasted := _PASTED.search(text)):
        text = text[: pasted.start()] + "\n" * text.count("\n", pasted.start())
    return text


def _wraps(above: str, text: str) -> bool:
    if not text or len(above) > LONGEST_LINE or _ITEM.match(text) or above[-1] in ".!?:*。！？：】":
        return False
    return text[0].isspace() or (len(above) > 50 and text[0].islower())


def _speaks(text: str, name: str) -> bool:
    return re.match(r"\W*(?:I\b|我)", text.partition(name)[2]) is not None
