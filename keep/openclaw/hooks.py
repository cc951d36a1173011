"""What the plugin sends as a turn begins and ends."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from keep.errors import BadInput
from keep.model import NOBODY, Scope, Turn
from keep.openclaw import messages, spool
from keep.openclaw.runs import Run, place
from keep.openclaw.workspace import Agent, agent_named

if TYPE_CHECKING:
    from keep.context.block import Block
    from keep.engine import Engine

FILE_CHARS, USER_FILE_CHARS, ALL_FILES_CHARS = 20_000, 4_000, 60_000
"""Where the host cuts workspace files, unless its config says otherwise."""


@dataclass(frozen=True)
class Call:
    """One call from the plugin: the run that it is about, and the rest of what was sent."""

    run: Run
    turn: Turn
    warning: str | None
    fields: dict[str, Any]

    @classmethod
    def parse(cls, engine: Engine, payload: str) -> Call:
        try:
            fields = messages.loads(payload)
            run = Run.parse(fields["run"], engine.settings.env)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            raise BadInput(
                "The input is not a turn from keep's OpenClaw plugin. Run `keep setup` to renew it."
            ) from error
        turn, warning = place(run, str(fields.get("prompt") or ""), engine.settings.env)
        return cls(run, turn, warning, fields)

    def listed(self, name: str) -> list[dict[str, Any]]:
        found = self.fields.get(name)
        return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def begin(engine: Engine, payload: str, limit: int) -> tuple[Turn, Block]:
    """The block for a turn, and the turn as it should be logged."""
    call = Call.parse(engine, payload)
    since = call.fields.get("liveSince")
    turn = replace(
        call.turn,
        previous="\n".join(filter(None, map(messages.words_of, call.listed("earlier")))),
        live_since=messages.time_of({"timestamp": since}, call.turn.at),
        shown_files=tuple(_whole(call, agent_named(call.run.agent, engine.settings.env))),
    )
    block = engine.turns.begin(turn, limit)
    if call.run.incognito:
        turn = replace(turn, scope=Scope(turn.scope.agent, NOBODY), prompt="", previous="")
    return turn, replace(block, warning=call.warning or block.warning)


def end(engine: Engine, payload: str) -> None:
    call = Call.parse(engine, payload)
    if call.run.incognito:
        return
    said, turn = call.listed("messages"), call.turn
    if not turn.prompt:  # the plugin did not see this turn begin
        asked = next((message for message in said if message.get("role") == "user"), None)
        turn, _ = place(call.run, messages.text_of(asked), engine.settings.env)
    spool.drain(engine)
    engine.turns.end(messages.complete(turn, said, call.run.sender))


def file_limit(agent: Agent, name: str) -> int:
    limit: int = agent.setting("bootstrapMaxChars") or FILE_CHARS
    return min(limit, USER_FILE_CHARS) if name == "USER.md" else limit


def _whole(call: Call, agent: Agent) -> Iterator[str]:
    """The workspace files that the host puts in the prompt uncut."""
    room = agent.setting("bootstrapTotalMaxChars") or ALL_FILES_CHARS
    for file in call.listed("files"):
        path, size = str(file.get("path")), file.get("chars") or 0
        limit = min(file_limit(agent, path.rpartition("/")[2]), room)
        room -= min(size, limit)
        if size <= limit:
            yield path
