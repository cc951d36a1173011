"""A rule's condition: comparisons of facts, joined by and, or and not. Letter case is ignored."""

import ast
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any, Literal

from simpleeval import EvalWithCompoundTypes, InvalidExpression

from keep.errors import BadInput

MAX_LENGTH = 1000
MAX_PARTS = 300  # also bounds the nesting

_ALLOWED = (
    *(ast.BoolOp, ast.And, ast.Or, ast.UnaryOp, ast.Not, ast.Compare, ast.cmpop, ast.Load),
    *(ast.Name, ast.Constant, ast.List, ast.Tuple, ast.Attribute, ast.Call),
)


@dataclass(frozen=True)
class Facts:
    """What a rule may ask about a text. An empty memory type or scene is guessed from the text."""

    text: str
    source: Literal["put", "capture", "derived", "adapter"] = "capture"
    role: str = ""
    trigger: str = "user"
    channel: str = ""
    sender: str = ""
    memory_type: str = ""
    scene: str = ""
    task_status: str = ""
    duplicate: bool = False
    metadata: Mapping[str, Any] = field(default_factory=dict)


NAMES = (*(item.name for item in fields(Facts)), "length")


class Judge:
    """Says which conditions hold for one set of facts."""

    def __init__(self, facts: Facts) -> None:
        names: dict[str, Any] = {
            name: str(value or "").lower() for name, value in vars(facts).items()
        }
        self._text = names["text"]
        names |= {"length": len(facts.text), "duplicate": facts.duplicate}
        names |= {"true": True, "false": False}
        names["metadata"] = defaultdict(
            str, {str(key).lower(): str(value).lower() for key, value in facts.metadata.items()}
        )
        self._evaluator = EvalWithCompoundTypes(names=names, functions={"mentions": self._mentions})

    def holds(self, condition: str) -> bool:
        return self.evaluate(parse(condition))

    def evaluate(self, tree: ast.expr) -> bool:
        return bool(self._evaluator.eval("", previously_parsed=tree))

    def _mentions(self, *phrases: str) -> bool:
        return any(
            re.search(rf"(?<![a-z0-9]){re.escape(phrase)}(?![a-z0-9])", self._text)
            if phrase.isascii()
            else phrase in self._text
            for phrase in phrases
        )


@lru_cache(maxsize=1024)
def parse(condition: str) -> ast.expr:
    """The condition's tree, checked so that no facts can make it fail later."""
    if len(condition) > MAX_LENGTH:
        raise BadInput(f"The condition is over {MAX_LENGTH} characters. Split the rule.")
    try:
        tree = ast.parse(" ".join(condition.lower().split()), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise BadInput(
            f"The condition {condition!r} does not parse. "
            "Write it like: channel == 'slack' and not mentions('invoice')."
        ) from None
    nodes = list(ast.walk(tree))
    if len(nodes) > MAX_PARTS:
        raise BadInput("The condition has too many parts. Split the rule.")
    for node in nodes:
        _check_syntax(node)
    sample = Judge(Facts(""))
    for node in nodes:
        if isinstance(node, ast.Compare):
            _check_types(node, sample)
    return tree


def _check_syntax(node: ast.AST) -> None:
    match node:
        case ast.Name(id=name) if name not in (*NAMES, "true", "false", "mentions"):
            raise BadInput(
                f"Unknown name {name!r}. Put text in quotes, or use: {', '.join(NAMES)}."
            )
        case ast.Attribute(value=ast.Name(id="metadata"), attr=key) if not key.startswith("_"):
            return
        case ast.Call(func=ast.Name(id="mentions"), args=[_, *_] as phrases) if all(
            isinstance(phrase, ast.Constant) and isinstance(phrase.value, str) for phrase in phrases
        ):
            return
    if isinstance(node, ast.Attribute | ast.Call | ast.Is | ast.IsNot) or not isinstance(
        node, _ALLOWED
    ):
        raise BadInput(
            "A condition may use only ==, !=, <, <=, >, >=, in, and, or, not, lists, "
            "metadata.KEY and mentions('word'). Rewrite it."
        )


def _check_types(comparison: ast.Compare, sample: Judge) -> None:
    sides = [comparison.left, *comparison.comparators]
    try:
        # Pair by pair, since a chain stops at its first false link.
        for left, operator, right in zip(sides, comparison.ops, sides[1:], strict=False):
            sample.evaluate(ast.Compare(left, [operator], [right]))
    except (TypeError, InvalidExpression):
        raise BadInput(
            f"`{ast.unparse(comparison)}` compares unlike things. Only length is a number."
        ) from None
