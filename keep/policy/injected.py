"""keep never stores its own block again."""

import re

_TAG = re.compile(r"<(/?)keep-memory(?: [^<>\n]{0,200})?>", re.IGNORECASE)


def strip_block(text: str) -> str:
    """Remove each `<keep-memory>…</keep-memory>`. A tag with no partner is only talk about it."""
    kept: list[str] = []
    position, opening = 0, None
    for tag in _TAG.finditer(text):
        if not tag[1]:
            opening = tag.start()
        elif opening is not None:
            kept.append(text[position:opening])
            position, opening = tag.end(), None
    return "".join([*kept, text[position:]]).strip() if kept else text
