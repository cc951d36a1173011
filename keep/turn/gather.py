"""Ranks the store once for a turn, and asks each source what it has to offer."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date

from keep.core.model import INTENTIONS_ID, Filter, Item, Note, Scope, Turn, estimate_tokens
from keep.policy.classify import scene
from keep.policy.injected import strip_block
from keep.policy.secrets import mask
from keep.recall.ranker import Query, Ranker, Ranking
from keep.store import notes
from keep.store.database import Database
from keep.turn.block import Block, compose
from keep.turn.objections import without_objections
from keep.turn.recalled import recalled

Source = Callable[[Turn, Ranking, int], Iterable[Item]]
"""Offers about `limit` items, best first. Runs before every reply, so it only reads."""

SEARCH_SECONDS = 3.0
INTENTIONS_TOKENS = 375


class Context:
    def __init__(
        self, db: Database, ranker: Ranker, budget: int, sources: Sequence[Source]
    ) -> None:
        self._db, self._ranker, self._budget, self._sources = db, ranker, budget, sources

    def block(
        self, turn: Turn, limit: int, where: Filter = Filter(), without: Collection[str] = ()
    ) -> Block:
        """With no prompt, the intentions are the query. `without` names sections to leave out."""
        intentions = notes.get(self._db, turn.scope, INTENTIONS_ID, Filter())
        if intentions and intentions.scope != turn.scope:
            intentions = None
        prompt = "" if turn.trigger == "heartbeat" else mask(strip_block(turn.prompt)).strip()
        asked = prompt or (intentions.text if intentions else "")
        turn = replace(turn, prompt=asked, is_unprompted=not prompt and not turn.id)
        query = Query(
            f"{turn.prompt}\n{mask(strip_block(turn.shared))}".strip(),
            previous=mask(strip_block(turn.previous)),
            today=date.fromtimestamp(turn.at),
            scene=turn.scene or scene(turn.prompt),
            gated=True,
            deadline=time.monotonic() + SEARCH_SECONDS,
        )
        ranking = self._ranker.rank(turn.scope, query, where)
        items = [self._intentions(intentions)] if intentions else []
        for source in self._sources:
            # A note that an earlier source has placed is not offered a second time.
            placed = {item.id for item in items}
            items += [item for item in source(turn, ranking, limit) if item.id not in placed]
        items = [item for item in items if item.section not in without]
        if "recalled" not in without:
            items += list(recalled(self._db, turn, ranking, limit, items, self._budget))
        items = without_objections(self._db, turn, items)
        return compose(items, self._budget, limit, ranking.warning)

    def preview(
        self, scope: Scope, message: str = "", limit: int = 10, where: Filter = Filter()
    ) -> Block:
        """The block for a message that is part of no turn."""
        return self.block(Turn("", scope, "", time.time(), message), limit, where)

    def _intentions(self, note: Note) -> Item:
        text, room = note.text, min(self._budget // 4, INTENTIONS_TOKENS)
        if (tokens := estimate_tokens(text)) > room:
            text = f"{text[: len(text) * room // tokens]}… (`keep get now` has the rest)"
        return Item("intentions", note.id, text, note.id, note.date, 1.0)
