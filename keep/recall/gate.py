"""Whether anything is relevant at all. A ranking always has a winner, so this judges raw values."""

from keep.recall.catalog import Floats, Mask, Places
from keep.recall.signals import Signals


def relevant(signals: Signals, pks: Places, measured: dict[str, Floats], scores: Floats) -> Mask:
    evidence = (
        (signals.meaning.closeness(pks) if signals.meaning else 0)
        + signals.keywords.coverage(pks[None])
        + measured["identifier"]
    )
    evidence = evidence + 0.5 * measured["speaker"] + 0.5 * measured["period"]
    if signals.meaning is None:
        evidence = evidence * 2
    return (evidence >= 0.3) & bool(evidence.max(initial=0) >= 0.9)
