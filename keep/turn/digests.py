"""How a day or a topic went, for a message that asks for that."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import groupby

from keep.core.model import Filter, Item, Note, Turn, estimate_tokens
from keep.core.selector import Candidate, select
from keep.recall import topics
from keep.recall.query import ParsedQuery, Purpose
from keep.recall.ranker import Ranking
from keep.recall.topics import DIGESTS, said_at
from keep.store import notes
from keep.store.database import Database

TOKENS = {Purpose.SURVEY: 1220, Purpose.QUESTION: 850, Purpose.RECAP: 450, Purpose.RESUME: 250}
MOST_LATEST = 60
LABEL_TOKENS = 10
REPLY_BELOW = 5.0  # in points of score, what a digest's reply is worth less than what happened


def digests(db: Database, turn: Turn, ranking: Ranking, limit: int) -> Iterator[Item]:
    """An item for each day, with its matters in the order in which they came up."""
    reading = ranking.signals.reading if ranking.signals else None
    if reading is None or reading.purpose not in TOKENS or reading.looks_ahead:
        return
    if reading.purpose is Purpose.SURVEY:
        valued = topics.course(ranking)
    elif reading.purpose is Purpose.QUESTION:
        valued = topics.closest(ranking) if reading.asks_how or reading.asks_of_agent else []
    else:
        valued = _latest(db, turn, reading)
    own = _of_best_days([pair for pair in valued if pair[0].scope == turn.scope], limit)
    for day, group in groupby(_fitting(own, reading), lambda pair: pair[0].date):
        [(first, text), *rest] = told = [*group]
        text = "\n".join(["In order:", *(f"- {text}" for _, text in told)]) if rest else text
        yield Item("digests", first.id, text, first.id, day, 0.78)


def _latest(db: Database, turn: Turn, reading: ParsedQuery) -> list[tuple[Note, float]]:
    today = date.fromtimestamp(turn.at)
    since = reading.period.since if reading.period else today - timedelta(14)
    until = reading.period.until if reading.period else None
    where = Filter(DIGESTS.kinds, since=since, until=until)
    latest = sorted(notes.select(db, turn.scope, where, MOST_LATEST, "date"), key=said_at)
    return [(note, position) for position, note in enumerate(latest)]


def _of_best_days(valued: Sequence[tuple[Note, float]], most: int) -> list[tuple[Note, float]]:
    best_first = sorted(valued, key=lambda pair: -pair[1])
    days = [*dict.fromkeys(note.date for note, _ in best_first)][:most]
    return [(note, value) for note, value in best_first if note.date in days]


def _fitting(valued: Sequence[tuple[Note, float]], reading: ParsedQuery) -> list[tuple[Note, str]]:
    """Oldest first. The best come with the agent's reply, unless only a list is asked for."""
    parts = [(note, value, *note.text.partition("\n\n")[::2]) for note, value in valued]
    below = 0 if reading.purpose is Purpose.QUESTION else REPLY_BELOW
    costs = [Candidate(value, estimate_tokens(text) + 2) for _, value, text, _ in parts]
    if not reading.asks_for_a_list:
        costs += [Candidate(v - below, estimate_tokens(reply) + 2) for _, v, _, reply in parts]
    room = TOKENS[reading.purpose] - LABEL_TOKENS * len({note.date for note, _ in valued})
    chosen = set(select(costs, room))
    told = (
        (note, f"{text} Agent: {reply}" if reply and position + len(parts) in chosen else text)
        for position, (note, _, text, reply) in enumerate(parts)
        if position in chosen
    )
    return sorted(told, key=lambda pair: said_at(pair[0]))
