"""What is asked, and what keep reads in it. No part of a query is ever syntax."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto

from keep.core.text import encodable
from keep.language.cue import Cue, Words
from keep.language.dates import Outlook, Period, outlook_of, periods_in, without_periods
from keep.language.shared_cues import FUNCTION_WORDS
from keep.language.terms import LINK, fold, is_unspaced, terms, terms_of, tokens

MAX_CHARS = 1000
MAX_TERMS = 48

LONGEST_EXACT = 100
LONGEST_QUESTION = 400  # characters; a longer message brings its own material

_ASKS, _ASKS_WHEN = Cue("ASKS", marks=r"\?"), Cue("ASKS_WHEN")
_ASKS_ABOUT_THEN, _ASKS_ABOUT_US = Cue("ASKS_ABOUT_THEN"), Cue("ASKS_ABOUT_US")
_ASKS_FOR_HELP, _ASKS_FOR_A_SURVEY = Cue("ASKS_FOR_HELP"), Cue("ASKS_FOR_A_SURVEY")
_ASKS_OF_THE_AGENT, _WHERE_WE_WERE = Cue("ASKS_OF_THE_AGENT"), Cue("ASKS_WHERE_WE_WERE")
_NEEDS_NO_MEMORY = Cue("NEEDS_NO_MEMORY", marks=r"^[\d\s.()]+[+*/^×-][\d\s.()+*/^×-]+[=?]+$")
_GREETING, _PLEASANTRIES, _LOOKS_BACK = Cue("GREETING"), Cue("PLEASANTRIES"), Cue("LOOKS_BACK")
_POINTS_BACK, _HOW_ARE_YOU = Cue("POINTS_BACK"), Cue("HOW_ARE_YOU")
_ASKS_WHAT_HOLDS, _ABOUT_THE_TALK = Cue("ASKS_WHAT_HOLDS"), Cue("ABOUT_THE_TALK")
_ASKS_HOW, _ASKS_FOR_A_LIST = Cue("ASKS_HOW"), Cue("ASKS_FOR_A_LIST")
_NAMES_SEVERAL = Cue("NAMES_SEVERAL")
_CHATTER = Words("FUNCTION_WORDS", "SMALL_TALK", "FILLERS")
_RECAP_FILLER = Words("RECAP_FILLER")
_ORDINARY = re.compile(r"(?:1\d|20)\d\d|\d+(?:st|nd|rd|th|s|am|pm)|\d\d?:\d\d|and/or|\w(?:\.\w)+")


class Purpose(Enum):
    """What a message wants of memory, which decides how much it gets."""

    NOTHING = auto()
    REQUEST = auto()
    """Something is to be done, or is merely said."""
    INQUIRY = auto()
    """It asks for a fact that may or may not be one of memory's."""
    QUESTION = auto()
    """It asks for something that only memory can know."""
    SURVEY = auto()
    """It asks for a summary, an order or a total."""
    RECAP = auto()
    """It asks about a time, and names no subject."""
    RESUME = auto()
    """It asks where things were left."""


_NO_SUBJECT = {Purpose.REQUEST: (), Purpose.SURVEY: (_ABOUT_THE_TALK, Cue("SURVEY_FILLER"))}
_OF_THE_PAST = (Purpose.SURVEY, Purpose.RECAP, Purpose.RESUME)


@dataclass(frozen=True)
class Query:
    text: str
    previous: str = ""
    """The exchange before this one, which a short follow-up leans on."""
    today: date | None = None
    scene: str | None = None
    gated: bool = False
    """Recall nothing unless it is really relevant."""
    deadline: float | None = None
    """In `time.monotonic()`. Past it, keywords alone are used."""


@dataclass(frozen=True)
class ParsedQuery:
    text: str
    """What is embedded."""
    purpose: Purpose
    terms: dict[str, str]
    """Each with the word that it is the stem of, if any."""
    identifiers: list[tuple[str, ...]]
    """For each path, address or code, the terms that a passage must hold to match it exactly."""
    exact: str
    """The whole query, folded, if it is short enough to be a string that someone looks for."""
    period: Period | None
    looks_ahead: bool
    """The period is today or later, so what was said of it counts, and not what was said in it."""
    date_terms: list[str]
    asks_when: bool
    asks_how: bool
    asks_for_a_list: bool
    names_several: bool
    """It asks for advice in the light of several matters that it only names."""
    asks_of_agent: bool
    asks_what_holds: bool
    asks_of_the_past: bool
    latin: bool
    today: date


def read(query: Query) -> ParsedQuery:
    text = _bounded(query.text)
    today, folded = query.today or date.today(), fold(text)
    period = next(iter(periods_in(folded, today)), None)
    if period and (period.spelled or _ASKS(folded)):  # unless its tense says otherwise
        period = next(iter(periods_in(folded, today, Outlook.BACK)), period)
    is_ahead = outlook_of(folded, today) is Outlook.AHEAD if period else False
    rest = without_periods(folded, [period] if period else [])
    words, substance = tokens(rest), _substance(rest)
    purpose = _purpose(rest, substance, period)
    subject = rest
    for cue in _NO_SUBJECT.get(purpose, (_ABOUT_THE_TALK,)):
        if _substance(left := cue.blanked(subject)):
            text, subject = " ".join(cue.blanked(text).split()), left
            words = tokens(subject)
    said = words
    if query.previous and _ASKS(rest) and not period and _is_follow_up(rest, substance):
        earlier = _bounded(query.previous, MAX_CHARS // 3)
        text, said = f"{earlier}\n{text}", [*words, *tokens(earlier)]
        if purpose is Purpose.NOTHING and _substance(fold(earlier)):
            purpose = Purpose.REQUEST
    wanted = _subject(said)
    if not wanted and not period:  # "The Who"
        wanted = [term for word in words for term in terms_of(word)]
    spelled = {terms_of(word)[0]: word for word in said if word.isalpha()}
    longest = sorted(dict.fromkeys(wanted), key=len, reverse=True)[:MAX_TERMS]
    letters = re.findall(r"[^\W\d_]", fold(text))
    is_string = len(folded) <= LONGEST_EXACT and not (query.gated and _ASKS(rest))
    return ParsedQuery(
        text=text,
        purpose=purpose,
        terms={term: spelled.get(term, "") for term in longest},
        identifiers=[terms_of(word) for word in dict.fromkeys(words) if _is_identifier(word)][:8],
        exact=" ".join(folded.strip("\"'`“”").split()) if is_string else "",
        period=period,
        looks_ahead=bool(period and period.until > today and is_ahead),
        date_terms=_date_terms(period.spelled) if period else [],
        asks_when=_ASKS_WHEN(rest),
        asks_how=_ASKS_HOW(rest),
        asks_for_a_list=_ASKS_FOR_A_LIST(rest),
        names_several=purpose is Purpose.REQUEST and _NAMES_SEVERAL(rest),
        asks_of_agent=_ASKS_OF_THE_AGENT(rest),
        asks_what_holds=_ASKS_WHAT_HOLDS(rest),
        asks_of_the_past=purpose in _OF_THE_PAST or bool(period) or _LOOKS_BACK(rest),
        latin=sum(map(str.isascii, letters)) * 2 >= len(letters),
        today=today,
    )


def _purpose(text: str, substance: list[str], period: Period | None) -> Purpose:
    """`text` is without its period, and `substance` is its terms less the pleasantries."""
    filler = _RECAP_FILLER.of(text)
    subject = [term for term in substance if not _is_chatter(term, filler | _CHATTER.of(text))]
    if _WHERE_WE_WERE(text) and _size(_substance(_WHERE_WE_WERE.blanked(text))) <= 1:
        return Purpose.RESUME
    if period and _size(subject) < 1 and (_ASKS_ABOUT_THEN(text) or _ASKS_FOR_A_SURVEY(text)):
        return Purpose.RECAP
    # What is left of "Morning, Max" is a name.
    greets = _GREETING(text) and _size(substance) <= 1.4 and (_HOW_ARE_YOU(text) or not _ASKS(text))
    if not (subject if period else substance) or greets or _NEEDS_NO_MEMORY(text):
        return Purpose.NOTHING
    if _ASKS_FOR_A_SURVEY(text) and _ASKS_ABOUT_US(text):
        return Purpose.SURVEY
    about_then = _ASKS_ABOUT_US(text) or _LOOKS_BACK(text) or period
    if len(text) > LONGEST_QUESTION:
        return Purpose.REQUEST
    if _ASKS_OF_THE_AGENT(text):
        return Purpose.QUESTION
    if not _ASKS(text) or _ASKS_FOR_HELP(text):
        return Purpose.REQUEST
    return Purpose.QUESTION if about_then else Purpose.INQUIRY


def without_words(text: str, unwanted: Collection[str]) -> str:
    """`unwanted` holds terms."""
    kept = (word for word in text.split(" ") if not any(term in unwanted for term in terms(word)))
    return " ".join(kept) if unwanted else text


def _bounded(text: str, limit: int = MAX_CHARS) -> str:
    """People put the question before or after what they paste, so both ends stay."""
    text = encodable(text).strip()
    return text if len(text) <= limit else f"{text[: limit // 2]}\n{text[-limit // 2 :]}"


def _subject(words: list[str]) -> list[str]:
    found = (term for word in words for term in terms_of(word))
    empty = FUNCTION_WORDS.of(" ".join(words))
    return [term for term in found if term not in empty and not _is_kana(term)]


def _date_terms(spelled: str) -> list[str]:
    bare = re.sub(r"(?<=\d)(?:st|nd|rd|th)|\b(?:during|last|early|late|mid)\b", "", spelled)
    # "May" is too often a verb to stand for the month, and a number alone says nothing.
    return [] if re.search(r"\bmay\b", bare) else _subject(tokens(bare))


def _is_kana(term: str) -> bool:
    """Hiragana alone is grammar, and one letter of katakana says nothing."""
    return re.fullmatch("[\u3041-\u309f]+|[\u30a0-\u30ff]", term) is not None


def _substance(text: str) -> list[str]:
    """The terms that are left without pleasantries."""
    found = _subject(tokens(_PLEASANTRIES.blanked(text)))
    chatter = _CHATTER.of(text)
    return [term for term in found if not _is_chatter(term, chatter)]


def _is_chatter(term: str, chatter: Collection[str]) -> bool:
    if is_unspaced(term):
        return all(char in chatter for char in term)
    return term in chatter or LINK in term


def _is_follow_up(text: str, substance: list[str]) -> bool:
    if not substance:
        return not _HOW_ARE_YOU(text)
    return _size(substance) <= 2 and _POINTS_BACK(text)


def _size(found: list[str]) -> float:
    """In words."""
    return sum(len(term) % 2 / 2 if is_unspaced(term) else 1 for term in found)


def _is_identifier(word: str) -> bool:
    """`e4021`, `10.0.4.17` or `max_retries`, and neither `12`, `e.g` nor `self-care`."""
    return (
        len(word) >= 4 and not _ORDINARY.fullmatch(word) and bool(re.search(r"[\d_./:@\\]", word))
    )
