"""What is asked, and what keep reads in it. No part of a query is ever syntax."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

from keep.ingest.terms import LINK, fold, is_unspaced, terms, terms_of, tokens
from keep.recall.periods import Period, period_in
from keep.recall.words import FUNCTION_WORDS, SMALL_TALK

MAX_CHARS = 1000
MAX_TERMS = 48

_ASKS_WHEN = re.compile(
    r"\b(?:when|how long|(?:what|which) (?:day|date|month|year))\b|时候|多久|いつ"
)
_POINTS_BACK = re.compile(
    r"^\W*(?:and|but|also|so|what about|how about)\b"
    r"|\b(?:it|its|that|those|these|them|they|their|he|him|his|she|her|there|one|ones|else)\b"
    r"|[那它他她呢]|それ|その"
)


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
class Reading:
    text: str
    """What is embedded."""
    terms: list[str]
    identifiers: list[tuple[str, ...]]
    """For each path, address or code, the terms that a passage must hold to match it exactly."""
    period: Period | None
    date_terms: list[str]
    asks_when: bool
    small_talk: bool
    today: date


def read(query: Query) -> Reading:
    text = _bounded(query.text)
    today = query.today or date.today()
    period, rest = period_in(fold(text), today)
    words = tokens(rest)
    wanted = _subject(words)
    substance = [term for term in wanted if not _is_chatter(term)]
    asks = bool(re.search(r"[?？]|^\W*(?:wh|how|and|tell)", rest))
    if query.previous and asks and len(substance) <= 2 and _is_follow_up(rest, substance):
        earlier = _bounded(query.previous, MAX_CHARS // 3)
        text, wanted = f"{earlier}\n{text}", _subject([*words, *tokens(earlier)])
        substance = [term for term in wanted if not _is_chatter(term)]
    if not wanted and not period:  # "The Who"
        wanted = [term for word in words for term in terms_of(word)]
    return Reading(
        text=text,
        terms=sorted(dict.fromkeys(wanted), key=len, reverse=True)[:MAX_TERMS],
        identifiers=[terms_of(word) for word in dict.fromkeys(words) if _is_identifier(word)][:8],
        period=period,
        date_terms=_date_terms(period.spelled) if period else [],
        asks_when=bool(_ASKS_WHEN.search(rest)),
        small_talk=not substance and not (period and asks),
        today=today,
    )


def without_words(text: str, unwanted: Collection[str]) -> str:
    """`unwanted` holds terms."""
    kept = (word for word in text.split(" ") if not any(term in unwanted for term in terms(word)))
    return " ".join(kept) if unwanted else text


def _bounded(text: str, limit: int = MAX_CHARS) -> str:
    """People put the question before or after what they paste, so both ends stay."""
    text = text.encode(errors="replace").decode().strip()
    return text if len(text) <= limit else f"{text[: limit // 2]}\n{text[-limit // 2 :]}"


def _subject(words: list[str]) -> list[str]:
    found = (term for word in words for term in terms_of(word))
    return [term for term in found if term not in FUNCTION_WORDS and not _is_kana(term)]


def _date_terms(spelled: str) -> list[str]:
    bare = re.sub(r"(?<=\d)(?:st|nd|rd|th)|\b(?:during|last|early|late|mid)\b", "", spelled)
    # "May" is too often a verb to stand for the month, and a number alone says nothing.
    return [] if re.search(r"\bmay\b", bare) else _subject(tokens(bare))


def _is_kana(term: str) -> bool:
    """Hiragana alone is grammar, and one letter of katakana says nothing."""
    return re.fullmatch("[\u3041-\u309f]+|[\u30a0-\u30ff]", term) is not None


def _is_chatter(term: str) -> bool:
    if is_unspaced(term):
        return all(char in SMALL_TALK or char in FUNCTION_WORDS for char in term)
    return term in SMALL_TALK or LINK in term


def _is_follow_up(text: str, substance: list[str]) -> bool:
    return not substance or bool(_POINTS_BACK.search(text))


def _is_identifier(word: str) -> bool:
    """`e4021`, `10.0.4.17` or `max_retries`, and neither `12`, `e.g` nor `self-care`."""
    return len(word) >= 4 and bool(re.search(r"[\d_./:@\\]", word))
