"""keep never stores its own block again."""

import re

_TAG = re.compile(r"<(/?)keep-memory(?: [^<>\n]{0,200})?>", re.IGNORECASE)


def strip_block(text: str) -> str:
    """Remove each `<keep-memory>…</keep-memory>`, leaving its line ends so that no line moves.

    A tag with no partner is only talk about the block.
    """
    kept: list[str] = []
    position, opening = 0, None
    for tag in _TAG.finditer(text):
        if not tag[1]:
            opening = tag.start()
        elif opening is not None:
            kept += text[position:opening], "\n" * text.count("\n", opening, tag.end())
            position, opening = tag.end(), None
    return "".join([*kept, text[position:]])
