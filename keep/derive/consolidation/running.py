"""Asks a model, or whoever was handed the request, and applies its answer as one batch."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from keep.core.assets import render_prompt
from keep.core.config import Settings
from keep.core.errors import BadInput, Rejected, Unavailable
from keep.core.llm import LanguageModel
from keep.core.model import EVIDENCE_KINDS, Note, Scope, State, estimate_tokens
from keep.core.text import shorten
from keep.derive.commitments.tracking import Commitments
from keep.derive.consolidation.recheck import next_recheck
from keep.derive.consolidation.request import ConsolidationRequest, restored
from keep.derive.consolidation.unread import next_unread
from keep.derive.derived import Derived
from keep.ingest.writer import Writer
from keep.language import likeness
from keep.providers.base import parse_reply, with_schema
from keep.providers.models import Models
from keep.recall import embedding
from keep.recall.ranker import Ranker
from keep.store import consolidated, events, jobs, journal, state
from keep.store.database import Database

if TYPE_CHECKING:
    from keep.derive.consolidation.answer import Changes, Consolidated

EVENT = "on_consolidation"
BATCH_TOKENS = 13_000
MOST_HALVINGS = 3
MOST_CHANGES = 80
RELATED = 0.3  # on the scale where 0 is unrelated, and 1 a question beside its answer


class Halved(Unavailable):
    """The model could not manage a request, and can be given a shorter one at once."""


@dataclass
class BatchReport:
    change: int = 0
    """Its number for `keep undo`."""
    lines: int = 0
    tokens: int = 0
    """Of the request and the answer, estimated."""
    made: list[tuple[str, Note]] = field(default_factory=list)
    refused: list[tuple[str, str]] = field(default_factory=list)
    """What was proposed, and why it did not pass."""


class Consolidation:
    def __init__(
        self,
        db: Database,
        settings: Settings,
        writer: Writer,
        ranker: Ranker,
        models: Models,
        derived: Derived,
        commitments: Commitments,
    ) -> None:
        self._db, self._settings, self._writer, self._ranker = db, settings, writer, ranker
        self._models, self._derived, self._commitments = models, derived, commitments

    def notice(self, note: Note, old: Note | None) -> None:
        """A listener: new evidence is read once there has been a pause."""
        is_new = note.state == State.LIVE and (old is None or old.text != note.text)
        if self._settings.consolidate and note.kind in EVIDENCE_KINDS and is_new:
            self.schedule(Scope(note.scope.agent))

    def schedule(self, scope: Scope) -> None:
        jobs.schedule(self._db, "consolidate", scope, self._settings.quiet_minutes * 60)

    def step(self, scope: Scope, model: LanguageModel | None) -> bool:
        """The `consolidate` job. True while there is more to do."""
        if not (model and self._settings.consolidate):
            return False
        return self.run(scope, model, time.time() - self._settings.quiet_minutes * 60) is not None

    def run(self, scope: Scope, model: LanguageModel, until: float = 1e12) -> BatchReport | None:
        """One batch, or None if nothing waits. What a model cannot manage is halved."""
        from keep.derive.consolidation.answer import Consolidated

        if not (request := self._next(scope, until)):
            return None
        prompt, halvings = self._prompt(request), self._halvings(scope)
        try:
            reply = model.complete(prompt, _schema(request).model_json_schema())
            if (answer := parse_reply(reply, Consolidated)) is None:
                raise Rejected(f"{model.name} gave an answer that does not fit the schema.")
        except Rejected as error:
            state.put(self._db, _key(scope, "halvings"), min(halvings + 1, MOST_HALVINGS))
            if halvings < MOST_HALVINGS:
                raise Halved(f"{error} A shorter request is next.", 1) from error
            raise
        state.put(self._db, _key(scope, "halvings"), max(0, halvings - 1))
        return self._apply(request, answer, estimate_tokens(prompt + reply)) or BatchReport()

    def hand_out(self, scope: Scope) -> str | None:
        """The next request, for `take_back` to be given the answer to."""
        if not (request := self._next(scope)):
            return None
        state.put(self._db, _key(scope, "request"), request.outline())
        return self._prompt(request)

    def take_back(self, scope: Scope, reply: str) -> BatchReport:
        from keep.derive.consolidation.answer import Consolidated

        if (answer := parse_reply(reply, Consolidated)) is None:
            raise BadInput(
                'The answer is not a JSON object with a list of well-formed "changes", so nothing'
                " was changed. The request ends with its schema."
            )
        outline = state.get(self._db, _key(scope, "request"))
        if outline and (request := restored(self._db, scope.agent, outline)):
            tokens = estimate_tokens(self._prompt(request) + reply)
            if report := self._apply(request, answer, tokens):
                return report
        raise BadInput(
            "No request waits for an answer, or its evidence has changed, so nothing was changed."
            " Run `keep prompt consolidate` for a new one."
        )

    def _next(self, scope: Scope, until: float = 1e12) -> ConsolidationRequest | None:
        tokens = BATCH_TOKENS >> self._halvings(scope)
        for next_request in (partial(next_unread, until=until), next_recheck):
            while request := next_request(self._db, self._ranker, scope.agent, tokens):
                if request.new or request.entries:
                    return request
                with self._db.write():
                    consolidated.mark(self._db, request.read)
        return None

    def _halvings(self, scope: Scope) -> int:
        return int(state.get(self._db, _key(scope, "halvings"), 0))

    def _prompt(self, request: ConsolidationRequest) -> str:
        name = "recheck" if request.is_recheck else "consolidate"
        prompt = render_prompt(self._settings.store, name, **request.slots(self._db))
        return with_schema(prompt.rstrip(), _schema(request))

    def _apply(
        self, request: ConsolidationRequest, answer: Consolidated, tokens: int
    ) -> BatchReport | None:
        """None if its evidence changed, was forgotten or was read by another process meanwhile."""
        from keep.derive.consolidation import checks
        from keep.derive.consolidation.applying import Applier

        report = BatchReport(lines=len(request.new or request.related), tokens=tokens)
        changes = [
            (c, checks.fault_of(c, request, self._related)) for c in answer.changes[:MOST_CHANGES]
        ]
        digests = [(d, checks.fault_of_digest(d, request)) for d in answer.digest[:MOST_CHANGES]]
        report.refused = [(shorten(c.text or c.quote, 100), why) for c, why in changes if why]
        report.refused += [(shorten(d.text, 100), why) for d, why in digests if why]
        with journal.change(self._db, request.scope, "consolidation") as report.change:
            if not (current := restored(self._db, request.scope.agent, request.outline())):
                return None
            applier = Applier(self._db, self._writer, self._derived, self._commitments, current)
            made = [(str(c.action), applier.change(c)) for c, why in changes if not why]
            made += [("digest", applier.digest(d)) for d, why in digests if not why]
            report.made = [(action, note) for action, note in made if note]
            consolidated.mark(self._db, request.read)
            if request.is_recheck:
                consolidated.mark_entries(self._db, [note for _, note in report.made])
        counts = {"lines": report.lines, "made": len(report.made), "refused": len(report.refused)}
        events.add(
            self._db, request.scope, EVENT, {"change": report.change, "tokens": tokens, **counts}
        )
        return report

    def _related(self, one: str, other: str) -> bool:
        if likeness.subject(one) & likeness.subject(other):
            return True
        space = embedding.space_for(self._db, self._models.embedder)
        first, second = self._models.embedder.embed([one, other])
        return float(first @ second) - space.unrelated >= RELATED * (
            space.related - space.unrelated
        )


def _schema(request: ConsolidationRequest) -> type[Changes]:
    from keep.derive.consolidation.answer import Changes, Consolidated

    return Changes if request.is_recheck else Consolidated


def _key(scope: Scope, name: str) -> str:
    return f"consolidation.{name}.{scope.agent}"
