"""How a source is named to people and to agents. `keep get` takes every such name."""

from keep.model import OWNER, Kind, Lines, Tags


def short_id(id: str) -> str:
    """A file is known by its folder and name."""
    return "/".join(id.split("/")[-2:]) if id.startswith("file://") else id


def place(id: str, lines: Lines | None) -> str:
    if lines is None or not id.startswith("file://"):
        return short_id(id)
    return f"{short_id(id)}:{lines[0]}" + (f"-{lines[1]}" if lines[1] != lines[0] else "")


def speaker(tags: Tags) -> str:
    """Said of the role first, so that a guest who calls themselves "owner" is still a guest."""
    sender, name = (tags.get(key, [""])[0] for key in ("sender", "name"))
    role = sender.partition(":")[0]
    return OWNER if sender == OWNER else f'guest "{name}"' if role == "guest" and name else role


def source(id: str, kind: Kind, tags: Tags, lines: Lines | None = None) -> str:
    if kind == Kind.MESSAGE:
        return f"{id}, said by {speaker(tags)}"
    if kind == Kind.FILE and "/memory/" in id:
        return f"agent's log {place(id, lines)}"
    return place(id, lines)
