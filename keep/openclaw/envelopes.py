"""What the host and its channels wrap around a person's words."""

import json
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from keep.policy.injected import strip_block

_MARK = "⟦openclaw:ctx⟧"
_OLD_HEADER = re.compile(
    r"(Conversation info|Sender|Thread starter|Replied message|Forwarded message context"
    r"|Chat history since last reply|Location|Thread history) \(untrusted[^()]*\):"
)
_TRAILERS = (f"Context: {_MARK}", "Untrusted context (metadata")
_HISTORY, _CURRENT = "[Chat messages since your last reply", "[Current message - respond to this]"
_FORWARDED = ("[Forwarded from ", "Forwarded message context")
_SPANS = {
    "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>": "<<<END_OPENCLAW_INTERNAL_CONTEXT>>>",
    "<active_memory_plugin>": "</active_memory_plugin>",
    "[Replying to ": "[/Replying]",
    "[Quoting ": "[/Quoting]",
}
_HOST_LINE = re.compile(
    r"\[(message_id|from|media attached[^:\]]{0,20}): .*\]|\[Forwarded from .*\]"
    r"|\[Subagent Context\] .*|System( \(untrusted\))?: \[\d{4}-.*"
    r"|Delivery: .*`message` tool.*|Runtime: agent=.*|To send an image back, prefer .*"
    r"|\[Inter-session message\] .*|This content was routed by OpenClaw .*"
    r"|Begin\. Execute the assigned task to completion\."
)
# [Fri 2026-12-25 23:14 UTC], [Telegram Olive id:1001 +2m 2026-02-17 09:30 UTC], [cron:ID NAME]
_PREFIX = re.compile(
    r"\[[A-Z][^\[\]\n]{0,200} \d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\[\]\n]{0,20}\] *"
    r"|\[cron:[^\]\n]{1,300}\] *|\[Subagent Task\]:?\s*"
)
_DIRECTIVE = re.compile(r"\[\[ *(reply_to[^\[\]\n]{0,100}|audio_as_voice *)\]\] *")
_SILENCE = ("NO_REPLY", "HEARTBEAT_OK", "ANNOUNCE_SKIP", "REPLY_SKIP")
_ROUTINES = {
    "Read HEARTBEAT.md": "heartbeat",
    "[OpenClaw heartbeat poll]": "heartbeat",
    "[cron:": "cron",
    "A new session was started via /": "system",
    "Pre-compaction memory flush": "system",
    "[System Message]": "system",
}


def spoken(text: str) -> str:
    """A user's message without keep's block, metadata, quoted context or envelope."""
    text = strip_block(text)
    if _HISTORY in text:
        text = text.partition(_CURRENT)[2] or text
    lines = _unprefixed(text).split("\n")
    words = _unprefixed("\n".join(_own_lines(lines)))
    # What is forwarded is not the sender's own statement, so it stands as a quotation.
    forwarded = any(line.startswith(_FORWARDED) for line in lines)
    return textwrap.indent(words, "> ") if forwarded else words


def replied(text: str) -> str:
    """An agent's message without delivery directives. Empty if it chose to stay silent."""
    words = _DIRECTIVE.sub("", strip_block(text)).strip()
    return "" if words in _SILENCE else words


def routine_trigger(prompt: str) -> str | None:
    """Older hosts and their transcripts tell their own prompts apart by wording alone."""
    openings = (strip_block(prompt).lstrip(), spoken(prompt))
    routines = (kind for start, kind in _ROUTINES.items() for o in openings if o.startswith(start))
    return next(routines, None)


def conversation_info(text: str) -> dict[str, Any]:
    """The metadata that older hosts put at the head of a message."""
    header, _, rest = _unprefixed(strip_block(text)).partition("\n```json\n")
    if not (header.startswith("Conversation info") and _is_header(header)):
        return {}
    try:
        info = json.loads(rest.partition("\n```")[0])
    except (ValueError, RecursionError):
        return {}
    return info if isinstance(info, dict) else {}


def _unprefixed(text: str) -> str:
    text = text.strip()
    prefix = _PREFIX.match(text)
    return text[prefix.end() :] if prefix else text


def _is_header(line: str) -> bool:
    return line.endswith(f" {_MARK}") or _OLD_HEADER.fullmatch(line) is not None


def _own_lines(lines: list[str]) -> Iterator[str]:
    bare = [line.strip() for line in lines]
    last = {line: number for number, line in enumerate(bare)}
    skip_to: str | None = None
    for number, line in enumerate(bare):
        if skip_to is not None:
            skip_to = None if line == skip_to else skip_to
        elif line.startswith(_TRAILERS):
            return
        elif _is_header(line):
            skip_to = "```" if bare[number + 1 : number + 2] == ["```json"] else ""
        elif ends := [
            e for s, e in _SPANS.items() if line.startswith(s) and last.get(e, 0) > number
        ]:
            skip_to = ends[0]
        elif not _is_host_line(line, bare[number + 1 : number + 2]):
            yield lines[number]


def _is_host_line(line: str, following: list[str]) -> bool:
    if line == "Context:":
        return following == ["<active_memory_plugin>"]
    return len(line) < 2000 and _HOST_LINE.fullmatch(line) is not None
