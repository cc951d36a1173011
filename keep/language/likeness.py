"""Whether two statements agree. Their cosine alone cannot tell "do" from "do not"."""

import re

from keep.language.cue import Cue, Words
from keep.language.terms import stems

SAME_COSINE = 0.88
RELATED_COSINE = 0.5

_NEGATION, _RATHER_THAN = Cue("NEGATION"), Cue("RATHER_THAN")
_LETTER = r"[^\W\u3040-\u9fff]"  # Chinese and Japanese run on into a name without a space
_NAME = re.compile(
    rf"(?<=\w )[A-Z]{_LETTER}+|(?<!{_LETTER}){_LETTER}+[_./]{_LETTER}(?:{_LETTER}|[./])*"
)
_NO_SUBJECT = Words("FUNCTION_WORDS", "STANCE")


def subject(text: str) -> set[str]:
    """What a statement is about, whichever side it takes."""
    return set(stems(text)) - _NO_SUBJECT.of(text)


def overlap(one: set[str], other: set[str]) -> float:
    """The share of the smaller set that is in the larger."""
    return len(one & other) / max(1, min(len(one), len(other)))


def is_about(statement: str, text: str) -> bool:
    """Whether a text shares a word with a short statement, or two with a longer one."""
    wanted = subject(statement)
    return len(wanted & subject(text)) >= max(1, min(2, len(wanted) // 3))


def is_negative(text: str) -> bool:
    return _NEGATION(text)


def figures(text: str) -> set[str]:
    return set(re.findall(r"\d+(?:[.:]\d+)*", text))


def agree(one: str, other: str, cosine: float) -> bool:
    if is_negative(one) != is_negative(other) or figures(one) != figures(other):
        return False
    ours, theirs = subject(one), subject(other)
    if ours == theirs:
        # "Tea over coffee" is not "coffee over tea".
        return cosine >= RELATED_COSINE and not _swapped(one, other)
    names_differ = names(one) - theirs and names(other) - ours
    return cosine >= SAME_COSINE and overlap(ours, theirs) >= 0.7 and not names_differ


def _swapped(one: str, other: str) -> bool:
    cuts = [(text, _RATHER_THAN.spans(text)) for text in (one, other)]
    if any(len(spans) != 1 for _, spans in cuts):
        return False
    sides = [(text[:start], text[end:]) for text, [(start, end)] in cuts]
    (first, second), (third, fourth) = ([*map(subject, pair)] for pair in sides)
    return bool(first & fourth - second and second & third - first)


def names(text: str) -> set[str]:
    """Capitalised words within the sentence, and identifiers."""
    return subject(" ".join(_NAME.findall(text)))
