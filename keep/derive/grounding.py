"""The checks that all of a model's output must pass, whatever it was asked for."""

from keep.language import likeness
from keep.language.terms import words

SHORTEST_QUOTE = 2  # words


def stands_in(part: str, whole: str) -> bool:
    """Word for word, whatever the case and the marks between."""
    return f" {' '.join(words(part))} " in f" {' '.join(words(whole))} "


def is_quotation(quote: str, source: str) -> bool:
    return len(words(quote)) >= SHORTEST_QUOTE and stands_in(quote, source)


def adds_to(text: str, source: str, share: float) -> str | None:
    """What a text says that its source does not. `share` of its words must be the source's."""
    said, known = likeness.subject(text), likeness.subject(source)
    if figures := likeness.figures(text) - likeness.figures(source):
        return f"the figure {min(figures)}"
    if names := likeness.names(text) - known:
        return f"the name {min(names)}"
    return None if said and len(said & known) >= share * len(said) else "most of its words"
