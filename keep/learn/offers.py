"""The skills and playbooks that bear on a turn. The ranker proposes, and their task decides."""

from collections.abc import Iterator

from keep.learn.book import counters, lesson_of
from keep.learn.lessons import Lesson
from keep.learn.playbooks import PLAYBOOKS, Playbook, playbook_id
from keep.learn.skills import SKILLS
from keep.learn.tasks import SIMILAR, Task, task_of
from keep.learn.traces import first_paragraph
from keep.model import Filter, Hit, Item, Note, Turn
from keep.recall.ranker import Ranking
from keep.recall.signals import WEIGHTS
from keep.store import notes
from keep.store.database import Database
from keep.text import shorten

CANDIDATES = 8
MOST_SKILLS = 3
ADVICE_CHARACTERS = 600
ON_TOPIC = 0.75
LABELS = {"correction": ", the owner's correction", "retry": ", from a retry"}


def skills(db: Database, turn: Turn, ranking: Ranking, limit: int) -> Iterator[Item]:
    asked = task_of(first_paragraph(turn.prompt))
    scored = [
        (fit * _trust(note), fit, note)
        for note, hit in _candidates(db, turn, ranking, SKILLS)
        if (fit := _fit(asked, lesson_of(note), hit))
    ]
    scored.sort(key=lambda entry: (-round(entry[0], 1), -entry[2].updated_at))
    for rank, (_, fit, note) in enumerate(scored[: min(limit, MOST_SKILLS)]):
        lesson = lesson_of(note)
        text = shorten(lesson.advice, ADVICE_CHARACTERS)
        text += f"\nWhen: {shorten(lesson.when, 160)}" if lesson.when else ""
        label = note.id + LABELS.get(lesson.source, "")
        why = {"fit": round(fit, 3), "record": round(_trust(note), 3)}
        yield Item("skills", note.id, text, label, note.date, 0.85 * 0.8**rank, why)


def playbooks(db: Database, turn: Turn, ranking: Ranking, limit: int) -> Iterator[Item]:
    """The one that is most like the task."""
    request = first_paragraph(turn.prompt)
    if turn.trigger == "heartbeat" or limit < 1:
        return
    asked = task_of(request)
    if same := notes.get(db, turn.scope, playbook_id(request), PLAYBOOKS):
        found = [same]
    else:
        found = [note for note, _ in _candidates(db, turn, ranking, PLAYBOOKS)]
    fits = {note.id: asked.likeness(task_of(Playbook.parse(note.text).task)) for note in found}
    best = max(found, key=lambda note: (fits[note.id], note.updated_at), default=None)
    if best and fits[best.id] >= SIMILAR:
        why = {"fit": round(fits[best.id], 3)}
        yield Item("playbooks", best.id, _advice(best, best is same), best.id, best.date, 0.8, why)


def _candidates(
    db: Database, turn: Turn, ranking: Ranking, where: Filter
) -> Iterator[tuple[Note, Hit]]:
    """Ungated, since one that was learned a moment ago has no vector yet."""
    if turn.trigger == "heartbeat":
        return
    best = {hit.id: hit for hit in reversed(ranking.hits(CANDIDATES, where))}
    for id, hit in best.items():
        if note := notes.get(db, turn.scope, id, where):
            yield note, hit


def _fit(asked: Task, lesson: Lesson, hit: Hit) -> float:
    """0 unless the task is like the lesson's, or the message is clearly on its topic."""
    own = task_of(lesson.when or lesson.advice)
    # A warning against the very thing that is asked for is what the agent needs most.
    if not asked.wanted or asked.rules_out(own) or (lesson.when and own.rules_out(asked)):
        return 0.0
    if lesson.when and (likeness := asked.likeness(own)) >= SIMILAR:
        return 1 + likeness
    topic = sum(hit.why.get(name, 0) / WEIGHTS[name] for name in ("meaning", "words"))
    return min(topic, 1.4) if topic >= ON_TOPIC else 0.0


def _trust(skill: Note) -> float:
    """From 0.5 to 1.5, by how its uses have ended."""
    counts = counters(skill)
    return 0.5 + (1 + counts["helpful"]) / (2 + counts["helpful"] + counts["harmful"])


def _advice(note: Note, same: bool) -> str:
    book = Playbook.parse(note.text)
    result = f", with this result: “{book.result}”" if book.result else "."
    if same:
        lead = f"This task was done on {note.date}{result} Do it again if that is what is asked."
    else:
        lead = f"A similar task, “{book.task}”, was done{'.' if book.steps else result}"
    return f"{lead} Its steps:\n{book.numbered}" if book.steps else lead
