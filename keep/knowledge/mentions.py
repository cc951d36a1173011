"""Finds the places where a note speaks of something that is to be done."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from functools import lru_cache

from keep.ingest.dates import without_dates
from keep.ingest.terms import LINK, terms
from keep.knowledge import cues
from keep.knowledge.deadlines import due_in
from keep.knowledge.voice import Line, sentences
from keep.model import Lines, digest
from keep.text import shorten

LONGEST = 300
MOST_LABEL_WORDS = 8

_BULLET = re.compile(r"\s*(?:[-*+•·]\s+|[-*](?=\[)|\d{1,3}(?:[.)]\s+|[、）]|\.(?=[^\x00-\x7f])))")
_BOX = re.compile(r"(?:\[(?P<mark>[ xX✓✔√/>~-]?)\](?![(\[:])|(?P<sign>[☐⬜🔲□☑☒]))\s*")
_LABEL = re.compile(
    r"[^\w(\[【]*(?:[\[【]([^\]】]{1,20})[\]】][:：]?|([^:：]{1,60})(?::(?![\d/])|：))[*_\s]*"
)
_KEYWORD = re.compile(r"(?:^|(?<=[.。;] ))(?:TODO|FIXME)\b(?:\(\w+\))?[\s:：—–-]+(?!list|items?\b)")
_TITLE = re.compile(r"\W*(?:(\*\*|__)[^*]+\1|【[^】]+】)[^\w]*(?:\([^()]*\)\W*)?|.{1,80}[:：][*_]*")
_TIME = re.compile(r"\[?\d\d?:\d\d\]?\s*[-–—]?\s*")
_ASIDE = re.compile(
    r"[(\[（][^()（）]*(?:carr|from|since|still|again|day \d|pending|overdue|顺延|昨|仍|未)[^()（）]*[)\]）]"
    r"|[-—–,] *(?:still (?:open|pending|waiting|to do|not done)|carried (?:over|forward).*)\W*$"
)
_FILLER = frozenset(
    terms("a an the i we my our will to need must still also please about for with of 还 要 我 把")
)


class Context(Enum):
    TASKS = auto()
    MAYBE_TASKS = auto()
    TEMPLATE = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Mention:
    text: str
    lines: Lines
    day: date
    due: date | None
    key: str
    """The same for copies, whatever their marks, asides and due days."""
    done: bool
    in_passing: bool
    """Said in prose, and not set down as a task."""


def mentions(lines: Iterable[Line], since: int = 1, role: str | None = None) -> Iterator[Mention]:
    """`role` is that of a message's speaker. The lists in an assistant's replies are advice."""
    title, section = "", 0
    for line in lines:
        bullet = _BULLET.match(line.text)
        text = line.text[bullet.end() if bullet else 0 :].strip()
        title = title if line.section == section else ""
        section = line.section
        listed = bool(bullet or _BOX.match(text) or text.startswith("|"))
        if not listed and (_TITLE.fullmatch(text) or (len(text) < 20 and _is_bare_title(text))):
            title = text
            if _context(text) is not None:
                continue
        elif not listed:
            title = ""
        names = (*line.headings, title) if title else line.headings
        context = _nearest(names)
        if line.lines[0] < since or context is Context.TEMPLATE:
            continue
        if line.text.startswith(("    ", "\t")) and not listed:
            continue  # code
        task = None if role == "assistant" else _task(line, text, context if listed else None)
        if task:
            yield from _listed(line, *task, names)
        elif not line.spoken:
            yield from _promises(line, text, role)


def names_tasks(heading: str) -> bool:
    return _context(heading) in (Context.TASKS, Context.MAYBE_TASKS)


def key_of(text: str, day: date) -> str:
    said = _ASIDE.sub(" ", text.lower())
    whole, undated = (_gist(words) for words in (said, due_in(said, day)[1]))
    # "Send it on Friday" is known by little but its day.
    vague = len(undated) < 2 or (len(undated) == 2 and undated[1] in ("it", "them", "that"))
    return digest(" ".join(whole if vague else undated))[:16]


def _gist(text: str) -> list[str]:
    return [
        t
        for t in terms(text)
        if t not in _FILLER and LINK not in t and (t.isascii() or len(t) != 2)
    ]


def _task(line: Line, text: str, context: Context | None) -> tuple[str, bool] | None:
    """The task that a line sets down, and whether it is ticked."""
    if box := _BOX.match(text):
        return text[box.end() :], (box["mark"] or box["sign"] or " ") in "xX✓✔√~-☑☒"
    text = text.lstrip("# ")
    struck = text.startswith("~~")
    if keyword := ("TODO" in text or "FIXME" in text) and _KEYWORD.search(text.strip("~*")):
        return text.strip("~*")[keyword.end() :], struck
    label = _LABEL.match(text, time.end() if (time := _TIME.match(text)) else 0)
    if label and _context(name := label[1] or label[2]) is Context.TASKS:
        rest = text[label.end() :]
        if not re.search(r"[`\"“]", name) and not _is_remark(name, rest):
            return rest, struck or cues.DONE(label[0])
    if context not in (Context.TASKS, Context.MAYBE_TASKS) or _is_detail(line, text):
        return (text, True) if struck and context else None
    if text.startswith("|"):
        cells = [cell.strip() for cell in text.strip("|").split("|")]
        is_header = "|" not in "".join(line.headings[-1:]) or line.headings[-1].startswith(cells[0])
        return None if is_header else (", ".join(filter(None, cells)), cues.DONE(text.lower()))
    told = context is Context.MAYBE_TASKS and cues.PAST(text.lower())
    return None if told or (label and not text[label.end() :]) else (text, False)


def _is_remark(name: str, rest: str) -> bool:
    """`Remaining: 40 GB`, `Next time: read the docs first`, and a sentence with a colon in it."""
    counts = re.match(r"[\W\d]*\d[\d.,]*\s*\S*\W*$", rest)
    return bool(counts) or len(name.split()) > 4 or name.strip("* ").lower() == "next time"


def _is_detail(line: Line, text: str) -> bool:
    """A bullet that is nested in a task says more about that task."""
    if (
        not line.text[0].isspace()
        or not line.headings
        or len(line.text) - len(line.text.lstrip()) < 2
    ):
        return False
    parent = line.headings[-1]
    return _context(parent) is None and not _TITLE.fullmatch(parent)


def _listed(line: Line, text: str, ticked: bool, names: tuple[str, ...]) -> Iterator[Mention]:
    said = text.lower().strip(" *_")
    if cues.NOTHING(said) or cues.PLACEHOLDER(said) or not re.search(r"[^\W\d_]", said):
        return
    done = ticked or cues.DONE(said)
    if done:
        struck = re.search(r"~~(.+?)~~", text)
        text = struck[1] if struck else _without_done_marks(text)
    text = shorten(re.sub(r"\*\*|~~", "", text), LONGEST)
    due = due_in(text.lower(), line.day)[0]
    if not due and names and _context(names[-1]) is Context.TASKS:
        due = due_in(_bare(names[-1]).replace("'s", ""), line.day)[0]
    if text:
        yield Mention(text, line.lines, line.day, due, key_of(text, line.day), done, False)


def _without_done_marks(text: str) -> str:
    marks = re.compile(cues.DONE.pattern.pattern, re.ASCII | re.IGNORECASE)
    parts = (part.strip(" \ufe0f") for part in marks.split(text))
    return next(filter(None, parts), "")


def _promises(line: Line, text: str, role: str | None) -> Iterator[Mention]:
    text = _TIME.sub("", text, 1) if _TIME.match(text) else text
    for sentence, said in sentences(text):
        reminder = cues.REMINDER(said)
        firm = reminder or cues.PROMISE(said)
        if not (firm or cues.WITH_A_DAY(said)) or cues.NO_PROMISE(_request(said, reminder)):
            continue
        due = due_in(said, line.day)[0]
        if not (firm or due) or (role and not _binds(role, said, reminder, due, line.day)):
            continue
        sentence = shorten(sentence.replace("~~", ""), LONGEST)
        done = cues.DONE(text.lower())
        sentence = _without_done_marks(sentence) if done else sentence
        key = key_of(sentence, line.day)
        yield Mention(sentence, line.lines, line.day, due, key, done, not reminder)


def _request(said: str, reminder: bool) -> str:
    """ "Can you remind me to pay?" is a request, and no question."""
    return said.rstrip("?？吗") if reminder else said


def _binds(role: str, said: str, reminder: bool, due: date | None, today: date) -> bool:
    """Talk is full of "I'll". An assistant's are mostly about the very next thing that it does."""
    if role == "assistant":
        own = re.search(r"\bi(?:'ll| will)\b|我", said) and not re.search(
            r"remind you|提醒你", said
        )
        return bool(own and (due or cues.DEFERRED(said)))
    if cues.WITH_A_DAY(said) and not (reminder or cues.PROMISE(said)):
        return False  # an order to the assistant, which it carries out at once
    return reminder or cues.ERRAND(said) or bool(due and due > today)


@lru_cache(maxsize=256)
def _nearest(names: tuple[str, ...]) -> Context | None:
    """The nearest heading that says what its list is. Nothing within a template counts."""
    contexts = [_context(name) for name in reversed(names)]
    if Context.TEMPLATE in contexts[:2]:
        return Context.TEMPLATE
    return next(filter(None, contexts), None)


def _is_bare_title(text: str) -> bool:
    return (
        not _LABEL.match(text)
        and len(text.split()) < 4
        and _context(text) is Context.TASKS
        and not re.search("[.。，]", text)
        and not cues.PROMISE(text.lower())
        and not _KEYWORD.match(text)
        and (text.isascii() or len(text) < 8)
    )


@lru_cache(maxsize=1024)
def _context(name: str) -> Context | None:
    whole = _bare(name)
    if len(whole.split()) > MOST_LABEL_WORDS or len(whole) > 60:
        return None
    parts = [whole, *map(_bare, re.split(r"[/&:：|,，、(（—–]| - | and ", name))]
    if cues.TEMPLATES(whole) and not cues.PAST(whole) and not _is_about_a_template(whole):
        return Context.TEMPLATE
    if re.search(r"[(（]\s*(?:all )?(?:done|completed?|已完成)", name.lower()):
        return Context.OTHER
    if any(map(cues.TASKS, parts)) and not re.match(
        r"(?:done|completed|finished|closed)\b|已", whole
    ):
        return Context.TASKS
    if cues.NO_TASKS(whole):
        return Context.OTHER
    return Context.MAYBE_TASKS if any(map(cues.MAYBE_TASKS, parts)) else None


def _is_about_a_template(name: str) -> bool:
    """ "Email template redesign" is work on one."""
    return (
        re.search(r"\w templates? (?!for\b)\w|模板.{2}", name) is not None and "模板 " not in name
    )


def _bare(name: str) -> str:
    """Without marks, numbering and dates."""
    said = without_dates(name).lower().replace("’", "'")
    said = re.sub(r"^\W*(?:\d+|[一二三四五六七八九十]+)[.、)）]", "", said)
    return " ".join(re.findall(r"[^\W_]+(?:'\w+)?", said))
