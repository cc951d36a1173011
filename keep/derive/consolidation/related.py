"""Lines from elsewhere in the record that bear on a statement."""

from collections.abc import Iterable, Iterator
from datetime import date

from keep.core.model import EVIDENCE_KINDS, Filter, Scope
from keep.derive.consolidation.lines import EvidenceLine
from keep.recall.ranker import Query, Ranker
from keep.store import knowledge, notes
from keep.store.database import Database

CANDIDATES = 10


class RelatedLines:
    """For one request, which shows no line twice and none that the owner has corrected."""

    def __init__(self, db: Database, ranker: Ranker, scope: Scope, shown: Iterable[int]) -> None:
        self._db, self._ranker, self._scope, self.shown = db, ranker, scope, set(shown)
        self._corrected = knowledge.corrections(db, scope)

    def about(
        self, text: str, since: date | None = None, until: date | None = None
    ) -> Iterator[EvidenceLine]:
        """Best first. Each that is taken counts as shown."""
        where = Filter(EVIDENCE_KINDS, since=since, until=until)
        for scored in self._ranker.rank(self._scope, Query(text), where).best(CANDIDATES):
            passage = scored.passage
            if passage.pk in self.shown or passage.wording in self._corrected:
                continue
            source = notes.by_pks(self._db, self._scope, [passage.note]).get(passage.note)
            if source and source.scope == self._scope and source.provenance.is_first_hand:
                line = EvidenceLine(source, (passage,))
                if line.is_about(text):
                    self.shown.add(passage.pk)
                    yield line
