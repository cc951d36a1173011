"""How a day or a topic went, for a message that asks for that."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import groupby
from typing import NamedTuple

from keep.core.model import Filter, Item, Note, Turn, estimate_tokens, stated_at
from keep.core.selector import Candidate, select
from keep.recall.course import course
from keep.recall.digests import DIGESTS, Valued, closest, parts_of
from keep.recall.query import ParsedQuery, Purpose
from keep.recall.ranker import Ranking
from keep.store import knowledge, notes
from keep.store.database import Database

TOKENS = {Purpose.SURVEY: 2250, Purpose.QUESTION: 900, Purpose.RECAP: 450, Purpose.RESUME: 250}
LIST_TOKENS, SEVERAL_TOKENS = 1100, 500
MOST_LATEST = 60
LABEL_TOKENS = 10
REPLY_BELOW = 1.5  # in points of score, what a digest's reply is worth less than what happened


class _Part(NamedTuple):
    note: Note
    text: str
    value: float


def digests(db: Database, turn: Turn, ranking: Ranking, limit: int) -> Iterator[Item]:
    """An item for each day, with its matters in the order in which they came up."""
    reading = ranking.signals.reading if ranking.signals else None
    if reading is None or reading.looks_ahead or not _room(reading):
        return
    if reading.purpose is Purpose.SURVEY or reading.names_several:
        valued = course(ranking, reading.terms)
    elif reading.purpose is Purpose.QUESTION:
        valued = closest(ranking) if reading.asks_how or reading.asks_of_agent else []
    else:
        valued = _latest(db, turn, reading)
    wrong = knowledge.resting_on_corrected(db, turn.scope, [note.pk for note, _ in valued])
    sound = [(n, value) for n, value in valued if n.scope == turn.scope and n.pk not in wrong]
    for day, group in groupby(
        _fitting(_of_best_days(sound, limit), reading), lambda pair: pair[0].date
    ):
        [(first, text), *rest] = told = [*group]
        text = "\n".join(["In order:", *(f"- {text}" for _, text in told)]) if rest else text
        yield Item("digests", first.id, text, first.id, day, 0.78)


def _room(reading: ParsedQuery) -> int:
    if reading.purpose is Purpose.SURVEY and reading.asks_for_a_list:
        return LIST_TOKENS
    return TOKENS.get(reading.purpose, SEVERAL_TOKENS * reading.names_several)


def _latest(db: Database, turn: Turn, reading: ParsedQuery) -> Valued:
    today = date.fromtimestamp(turn.at)
    since = reading.period.since if reading.period else today - timedelta(14)
    until = reading.period.until if reading.period else None
    where = Filter(DIGESTS.kinds, since=since, until=until)
    latest = sorted(notes.select(db, turn.scope, where, MOST_LATEST, "date"), key=stated_at)
    return [(note, position) for position, note in enumerate(latest)]


def _of_best_days(valued: Valued, most: int) -> Valued:
    best_first = sorted(valued, key=lambda pair: -pair[1])
    days = [*dict.fromkeys(note.date for note, _ in best_first)][:most]
    return [(note, value) for note, value in best_first if note.date in days]


def _fitting(valued: Valued, reading: ParsedQuery) -> list[tuple[Note, str]]:
    """Oldest first. The best come with the agent's reply, unless only a list is asked for."""
    below = 0 if reading.purpose is Purpose.QUESTION else REPLY_BELOW
    parts: list[_Part] = []
    for note, value in sorted(valued, key=lambda pair: stated_at(pair[0])):
        happened, reply = parts_of(note)
        parts.append(_Part(note, happened, value))
        if reply and not (reading.asks_for_a_list or reading.names_several):
            parts.append(_Part(note, f"Agent: {reply}", value - below))
    room = _room(reading) - LABEL_TOKENS * len({note.date for note, _ in valued})
    costs = [Candidate(part.value, estimate_tokens(part.text) + 2) for part in parts]
    chosen = groupby((parts[position] for position in select(costs, room)), lambda part: part.note)
    told = ((note, " ".join(part.text for part in own)) for note, own in chosen)
    # A short reply can fit where what it replied to did not.
    return [(note, text) for note, text in told if not text.startswith("Agent: ")]
