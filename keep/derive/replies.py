"""What a language model must answer. Imported when one is asked, since pydantic is slow to load."""

from typing import Annotated, Any

from pydantic import BaseModel, ValidationError, ValidatorFunctionWrapHandler, WrapValidator
from pydantic_core import PydanticUseDefault


def sound_items(items: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """One malformed item does not cost the others. If all are malformed, so is the reply."""
    if not isinstance(items, list):
        return validate(items)
    kept = []
    for item in items:
        try:
            kept += validate([item])
        except ValidationError:
            continue
    return kept or validate(items)


def or_default(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """A malformed extra does not cost its item."""
    try:
        return validate(value)
    except ValidationError:
        raise PydanticUseDefault from None


class ThemeReply(BaseModel):
    section: int
    title: str
    summary: str
    topics: list[str] = []
    tags: dict[str, str] = {}


class Analysed(BaseModel):
    themes: Annotated[list[ThemeReply], WrapValidator(sound_items)] = []
