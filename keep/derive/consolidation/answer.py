"""What the model must answer. Imported when one is asked, since pydantic is slow to load."""

from typing import Annotated, Literal

from pydantic import BaseModel, WrapValidator

from keep.derive.replies import or_default, sound_items

Labels = Annotated[list[str], WrapValidator(or_default)]
ExtraText = Annotated[str, WrapValidator(or_default)]


class Proposal(BaseModel):
    action: Literal["add", "confirm", "replace", "dispute", "close", "dismiss"]
    line: int
    quote: str
    entry: str = ""
    kind: Literal["fact", "preference", "instruction", "commitment", "lesson"] = "fact"
    text: str = ""
    subject: str = ""
    personal: bool = False
    when: Labels = []
    also: list[int] = []
    against: list[int] = []
    dropped: bool = False


class DigestLine(BaseModel):
    text: str
    reply: ExtraText = ""
    topics: Labels = []
    aspects: Labels = []
    importance: ExtraText = ""
    lines: list[int]


class Changes(BaseModel):
    changes: Annotated[list[Proposal], WrapValidator(sound_items)]


class Consolidated(Changes):
    digest: Annotated[list[DigestLine], WrapValidator(sound_items)] = []
