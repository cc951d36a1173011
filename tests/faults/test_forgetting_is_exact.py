"""Unique words go in by every door, among edits, corrections and restarts. Some are forgotten."""

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from conftest import isolated
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test
from knowledge.answers import records
from talk import GUEST, talk

from keep.core.model import Filter, Scope, Step
from keep.doors.tools import TOOLS
from keep.memory import Memory
from keep.memory.engine import Engine

WORD = re.compile(r"zq\d{4}x")
DOORS = ["note", "task", "tag", "file", "owner", "guest", "tool", "intentions", "event", "call"]
SEARCHED_DOORS = {"note", "task", "file", "owner", "guest", "tool"}
PICK = st.integers(0, 99)


class Planting(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = TemporaryDirectory()
        self.env = isolated(Path(self.folder.name))
        self.store, self.logs = Path(self.env["KEEP_STORE_PATH"]), Path(self.folder.name, "memory")
        self.logs.mkdir()
        self.log, self.count = self.logs / "2026-02-01.md", 0
        self.planted, self.findable, self.forgotten = [], set(), set()
        self.open()

    def open(self):
        self.engine = Engine(self.store, self.env)
        self.memory = Memory(self.engine)

    def teardown(self):
        self.check()
        self.engine.close()
        self.folder.cleanup()

    def word(self):
        self.count += 1
        self.planted.append(f"zq{self.count:04}x")
        return self.planted[-1]

    def export(self):
        self.engine.jobs.drain()
        return json.loads("".join(self.memory.store.export_json(["main"])))["documents"]

    @rule(door=st.sampled_from(DOORS))
    def plant(self, door):
        word, own = self.word(), self.memory.own
        said = f"I prefer the {word} brand."
        if door == "file":
            with self.log.open("a") as file:
                file.write(f"- [ ] Order {word} seed\n")
            self.memory.files.put([self.logs], {})
        elif door == "guest":
            talk(self.engine, said, f"So, {word}.", scope=Scope("main", GUEST.id), sender=GUEST)
        else:
            {
                "note": lambda: own.put(said),
                "task": lambda: own.put(f"TODO: order {word}"),
                "tag": lambda: own.put(f"Plain note {self.count}", tags={"type": word}),
                "owner": lambda: talk(self.engine, said, f"Noted, {word} it is."),
                "tool": lambda: TOOLS["keep_remember"].run(self.memory, {"text": said}),
                "intentions": lambda: own.put(f"Try {word}", "now"),
                "event": lambda: self.memory.log.emit("sync", {"status": word}),
                "call": lambda: talk(
                    self.engine, "Run it", steps=(Step("x", {"source": word}, True),)
                ),
            }[door]()
        self.findable |= {word} if door in SEARCHED_DOORS else set()

    @precondition(lambda self: self.log.exists())
    @rule()
    def move_and_edit(self):
        self.count += 1
        self.log = self.log.rename(self.logs / f"log-{self.count}.md")
        self.log.write_text(self.log.read_text().replace("[ ]", "[x]", 1) + "- Rain again\n")
        self.memory.files.put([self.logs], {})

    @rule()
    def restart(self):
        self.engine.close()
        self.open()

    @rule(undo=st.booleans())
    def consolidate(self, undo):
        before = self.export()
        if prompt := self.memory.facts.request():
            rows = [row for row in records(prompt) if isinstance(row, list) and len(row) == 3]
            facts = [{"action": "add", "line": n, "quote": t, "text": t} for n, _, t in rows]
            digest = [{"topics": ["things"], "text": t, "lines": [n]} for n, _, t in rows]
            report = self.memory.facts.answer(json.dumps({"changes": facts, "digest": digest}))
            if undo and report.made:
                self.memory.undoing.undo()
                assert self.export() == before

    @rule(pick=PICK, how=st.sampled_from(["correct", "tag", "delete", "close"]))
    def change_and_undo(self, pick, how):
        before, notes = self.export(), self.memory.seen.notes(Filter(), order="id")
        tasks = self.memory.own.commitments()
        if not (tasks if how == "close" else notes):
            return
        id = notes[pick % len(notes)].id
        {
            "correct": lambda: self.memory.correcting.correct(id, "I prefer another thing."),
            "tag": lambda: self.memory.own.tag([id], {"topic": "changed"}),
            "delete": lambda: self.memory.own.delete([id]),
            "close": lambda: self.memory.own.close([tasks[pick % len(tasks)].note.id]),
        }[how]()
        self.engine.jobs.drain()
        self.memory.undoing.undo()
        assert self.export() == before

    @rule(pick=PICK)
    def correct(self, pick):
        if facts := self.memory.facts.holding():
            fact = facts[pick % len(facts)].note
            self.findable -= set(WORD.findall(fact.text))
            self.memory.correcting.correct(fact.id, f"I prefer {self.word()} instead.")

    @precondition(lambda self: self.planted)
    @rule(pick=PICK)
    def forget(self, pick):
        word, before = self.planted.pop(pick % len(self.planted)), self.export()
        forgetting = self.memory.forgetting("phrase", word)
        preview, done = forgetting.plan(), forgetting.carry_out()
        gone = {note["id"] for note in before} - {note["id"] for note in self.export()}
        assert preview == done and gone == {note.id for note in preview.erased.values()}
        self.findable.discard(word)
        self.forgotten.add(word)
        self.check()

    def check(self):
        self.engine.jobs.drain()
        stored = b"".join(path.read_bytes() for path in self.store.rglob("*") if path.is_file())
        block = self.memory.turns.preview("Which brand do I prefer?").text
        assert self.forgotten.isdisjoint(WORD.findall(stored.decode("latin-1") + block))
        for word in self.findable:
            assert any(word in hit.text for hit in self.memory.seen.search(word).hits), word


@pytest.mark.slow
def test_forgetting_is_exact_and_undo_is_whole(model, size):
    limits = settings(max_examples=size(12, 200), stateful_step_count=25)
    run_state_machine_as_test(Planting, settings=limits)
