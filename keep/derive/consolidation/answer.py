"""What the model must answer. Imported when one is asked, since pydantic is slow to load."""

from typing import Annotated, Literal

from pydantic import BaseModel, WrapValidator

from keep.derive.replies import sound_items


class Proposal(BaseModel):
    action: Literal["add", "confirm", "replace", "dispute", "close", "dismiss"]
    line: int
    quote: str
    entry: str = ""
    kind: Literal["fact", "preference", "instruction", "commitment", "lesson"] = "fact"
    text: str = ""
    subject: str = ""
    personal: bool = False
    when: list[str] = []
    also: list[int] = []
    against: list[int] = []
    dropped: bool = False


class DigestLine(BaseModel):
    text: str
    reply: str = ""
    topics: list[str] = []
    aspects: list[str] = []
    importance: str = ""
    lines: list[int]


class Changes(BaseModel):
    changes: Annotated[list[Proposal], WrapValidator(sound_items)]


class Consolidated(Changes):
    digest: Annotated[list[DigestLine], WrapValidator(sound_items)] = []
