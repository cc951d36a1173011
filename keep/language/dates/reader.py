"""The times that a text speaks of, read against the day on which it was written."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date

from keep.language.cue import Cue, pattern_of
from keep.language.dates.meanings import Standpoint, days_meant
from keep.language.dates.period import Outlook, Period
from keep.language.dates.phrases import Phrase, phrases_in
from keep.language.languages import likely
from keep.language.spelling import fold_in_place

LEAD = 28
"""The characters before a time in which a word such as "by" is looked for."""
REACH = 160
"""How far from a time a word can tell its tense."""

_TENSES = {Outlook.BACK: Cue("LOOKS_BACK"), Outlook.AHEAD: Cue("LOOKS_AHEAD")}
_CALENDAR = ("date", "slashed")
_YEAR = re.compile(r"(?:19|20)\d\d")
_DOTTED = re.compile(r"20\d\d\.[1-9]\d?\.[1-9]\d?")
_CLOCK = re.compile(r"(?:(?<=\d)T|(?<![\d.:]))\d\d?:\d\d(?::\d\d(?:\.\d+)?)?Z?(?!\d)")
_JOINED_BEFORE = re.compile(r"(?:[a-z\d][-/.]|[_#=/\\])$")
_JOINED_AFTER = re.compile(r"[-/.][a-z\d]|_|(?!t\d)[a-z]")
_DUE_MARK = re.compile(r"(?:📅|@due\(|\bdue[:=]) ?$")
_QUOTED = re.compile(r'["“«「《][^"“”«»「」《》\n]{1,80}["”»」》]')
_SENTENCE_END = re.compile(r"[.!?](?:\s|[^\x00-\x7f])|[。\n]")


def periods_in(text: str, today: date, usually: Outlook | None = None) -> list[Period]:
    """Every time that the text names, from left to right.

    The tense around "Friday" or "in March" says which is meant, and failing that, `usually`.
    """
    return [*_read(fold_in_place(text), today, usually)]


def outlook_of(text: str, today: date) -> Outlook | None:
    """Whether a message is about what has been or what is to come, if it shows either."""
    folded = fold_in_place(text)
    periods = periods_in(folded, today)
    if not periods:
        return _tense_near(folded, (0, 0))
    first = periods[0]
    if first.until <= today:
        return Outlook.BACK
    if first.since > today:
        return Outlook.AHEAD
    # A week that is under way is mostly asked about for its past. "Today" alone says nothing.
    return _tense_near(folded, first.span) or (Outlook.BACK if first.since < today else None)


def without_periods(text: str, periods: Iterable[Period]) -> str:
    return _without(text, (period.span for period in periods))


def period_in(text: str, today: date) -> tuple[Period | None, str]:
    """The first past time or calendar date that a question names, and its other words."""
    for period in periods_in(text, today, Outlook.BACK):
        if period.since <= today or period.spelled:
            return period, without_periods(text, [period])
    return None, text


def due_in(text: str, written: date) -> tuple[date | None, str]:
    """The day on which a task is due, and the text without the words that gave it."""
    folded = fold_in_place(text)
    # A time in a quoted title is no due day. A task that is quoted whole has no such title.
    titles = [quoted.span() for quoted in _QUOTED.finditer(text) if quoted[0] != text.strip()]
    found = []
    for period in _read(folded, written, Outlook.AHEAD, by_tense=False):
        (start, end), day = period.span, period.due(written)
        deadline = _deadline(folded, period.span)
        if period.yearly and deadline:  # "by 2 March", written on the 4th, is overdue
            day = next(_read(folded[start:end], written, None, by_tense=False), period).due(written)
        describes = _lead(folded, start, "NOT_DUE_BEFORE") or _trail(folded, end, "NOT_DUE_AFTER")
        describes = describes or any(a < start < b for a, b in titles)
        is_near = period.days <= 31 and (not period.yearly or (day - written).days < 275)
        if deadline or (day >= written and is_near and not describes):
            span = deadline or (start - _lead(folded, start, "BEFORE_A_TIME"), end)
            found.append((not deadline, period.days, span, day))
    if not found:
        return None, text
    *_, span, day = min(found)
    return day, _without(text, [span])


def date_in(name: str) -> date | None:
    """The first full date in a file's name or a heading."""
    return next((day for day, _ in _full_dates(name)), None)


def without_dates(text: str) -> str:
    """Without full dates and clock times."""
    text = _CLOCK.sub(" ", text) if ":" in text else text
    return _without(text, (span for _, span in _full_dates(text)))


def _full_dates(text: str) -> Iterator[tuple[date, tuple[int, int]]]:
    if not _YEAR.search(text):
        return
    for phrase in _without_versions(fold_in_place(text).replace("_", " ")):
        if phrase.meaning in _CALENDAR and "year" in phrase.numbers:
            period = days_meant(phrase, Standpoint(date.min, None, False))
            if period and period.days == 1:
                yield period.since, phrase.span


def _read(
    folded: str, today: date, usually: Outlook | None, by_tense: bool = True
) -> Iterator[Period]:
    phrases = [phrase for phrase in _without_versions(folded) if _stands_as_time(folded, phrase)]
    for position, phrase in enumerate(phrases):
        if _names_weekday_of(phrase, phrases[max(0, position - 1) : position + 2]):
            continue
        start, end = phrase.span
        is_calendar = phrase.meaning.startswith(_CALENDAR)
        is_settled = phrase.meaning == "near" or "year" in phrase.numbers
        tense = _tense_near(folded, phrase.span) if by_tense and not is_settled else None
        today_counts = "weekday" in phrase.numbers and bool(_deadline(folded, phrase.span))
        if period := days_meant(phrase, Standpoint(today, tense or usually, today_counts)):
            yield replace(period, span=phrase.span, spelled=folded[start:end] * is_calendar)


def _without_versions(folded: str) -> Iterator[Phrase]:
    """The phrases of time. OpenClaw and others number their releases as in 2026.3.1."""
    for phrase in phrases_in(folded):
        is_dotted = _DOTTED.fullmatch(folded, *phrase.span)
        if not (is_dotted and _lead(folded, phrase.span[0], "BEFORE_A_VERSION")):
            yield phrase


def _stands_as_time(folded: str, phrase: Phrase) -> bool:
    """Not so "May" as a verb, nor the date within `po-2026-04-17-x`."""
    start, end = phrase.span
    if folded[start].isdigit() and _JOINED_BEFORE.search(folded, max(0, start - 2), start):
        return bool(_DUE_MARK.search(folded, max(0, start - LEAD), start))
    if folded[end - 1].isdigit() and _JOINED_AFTER.match(folded, end):
        return False
    is_plain = not phrase.meaning.endswith("?")
    return is_plain or bool(_lead(folded, start, "BEFORE_A_TIME") or _deadline(folded, phrase.span))


def _names_weekday_of(phrase: Phrase, around: list[Phrase]) -> bool:
    """As in "Friday, 6 March", which is one time and not two."""
    return phrase.meaning.rstrip("?") == "weekday" and any(
        other.meaning in (*_CALENDAR, "near")
        and max(other.span[0] - phrase.span[1], phrase.span[0] - other.span[1]) <= 2
        for other in around
    )


def _tense_near(folded: str, span: tuple[int, int]) -> Outlook | None:
    """That of the nearest telling word in the sentence. One that stands before counts for more."""
    first = max(0, span[0] - REACH)
    first = max(
        (end.start() + 1 for end in _SENTENCE_END.finditer(folded, first, span[0])), default=first
    )
    stop = _SENTENCE_END.search(folded, span[1], span[1] + REACH)
    sentence = folded[first : stop.start() + 1 if stop else span[1] + REACH]
    start, end = span[0] - first, span[1] - first
    distances = {
        max(start - cue_end, 3 * (cue_start - end), 0): outlook
        for outlook, cue in _TENSES.items()
        for cue_start, cue_end in cue.spans(sentence)
    }
    return distances[min(distances)] if distances else None


def _deadline(folded: str, span: tuple[int, int]) -> tuple[int, int] | None:
    """The span with the words that call it a deadline, if there are any."""
    start, end = span
    mark = _DUE_MARK.search(folded, max(0, start - LEAD), start)
    before = len(mark[0]) if mark else _lead(folded, start, "DEADLINE_BEFORE")
    after = _trail(folded, end, "DEADLINE_AFTER")
    return (start - before, end + after) if before or after else None


def _lead(folded: str, start: int, cue: str) -> int:
    """The length of this cue where it ends at `start`, or 0."""
    patterns = (pattern_of(language, cue) for language in likely(folded, "TIMES"))
    found = (pattern.search(folded, max(0, start - LEAD), start) for pattern in patterns)
    return max((len(match[0]) for match in found if match), default=0)


def _trail(folded: str, end: int, cue: str) -> int:
    found = (pattern_of(language, cue).match(folded, end) for language in likely(folded, "TIMES"))
    return max((len(match[0]) for match in found if match), default=0)


def _without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
