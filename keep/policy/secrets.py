"""Mask credentials, and leave talk about them alone.

A secret is known by its own shape (`sk-…`), by its place (a URL, a header, a command), or by the
name in front of it (named.py). Every pattern takes time in proportion to its line.
"""

import re
from collections.abc import Iterator
from itertools import chain, repeat

from keep.core.text import compiled
from keep.policy.named import MASK, NAME, is_placeholder, mask_named

__all__ = ["MASK", "mask"]

_PRIVATE_KEY = r"""(?x)
    (?P<head>-----BEGIN[A-Z0-9\ ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----)
    (?P<body>(?:
        (?:[\s>"',]|\\[nr])++
        (?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,100}
          |[A-Za-z0-9+/=]{20,}+
          |[A-Za-z0-9+/=]++(?=(?:[\s>"',]|\\[nr])*+(?:=\w{4}\s++)?-----END))
    )++)
"""

_SHAPES = r"""(?x)
    (?:(?<![A-Za-z0-9])|(?<=\\n))(?P<value>
        (?:sk|pa|xai|pplx|tvly|glpat|nvapi|tskey|GOCSPX|pypi)-
            (?=[\w-]{0,60}?(?:[A-Z][a-z0-9]{0,3}[A-Z]|\d[a-z]{1,3}\d|\d{10}|[a-z]{20}))[\w-]{20,}+
      | (?:gh[pousr]|hf|npm|gsk|r8|ntn|secret|whsec|shp(?:at|ss|ca)|dop_v1|lin_api)_
            [A-Za-z0-9]{24,}+
      | [sr]k_(?:live|test)_[A-Za-z0-9]{16,}+
      | ark-[0-9a-f]{8}-[0-9a-f-]{27,}+
      | m0-[A-Za-z0-9]{32,}+
      | github_pat_\w{22,}+
      | (?:xox[abeprs]|xapp)-\d[\w-]{10,}+
      | (?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])
      | (?:ABSK|bedrock-api-key-)[A-Za-z0-9+/=]{40,}+
      | AIza[\w-]{30,}+
      | ya29\.[\w.-]{20,}[\w-]
      | AGE-SECRET-KEY-1[A-Z0-9]{40,}+
      | (?<![_-])SG\.[\w-]{16,}+\.[\w-]{16,}+
      | (?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}+               # JSON web token
      | (?<![_-])[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}+            # Discord bot
      | (?:bot)?\d{8,12}:AA[\w-]{30,}+                               # Telegram bot
    )
"""

_NAMED_AFTER = r"""(?xa)
    (?<![\w./-])(?=\w{0,60}\d)(?P<value>[A-Za-z0-9]{24,200}+)[`"',，\ ]{0,3}
    (?:这是[^,.，。]{0,12}?|(?:this\ |that\ )?is\ (?:my|the|your|our)\ (?:\w{1,20}\ ){0,2})
    (?i:api\ ?key|密钥)
"""
_WEBHOOK = r"(?i:webhook(?: url)?)\W{1,5}https?://[\w./-]{1,100}/(?P<value>[A-Za-z0-9]{24,}+)"
_AFTER_AN_ACCOUNT = r"账号\W{1,6}[\w.@+-]{3,60}+ / (?=\S{0,30}\d)(?P<value>[A-Za-z][!-~]{5,}+)"

# Each pattern is tried only on lines that hold its first item, which is far quicker to look for.
_PATTERNS = (
    (r"[\w+/-]{20}", _SHAPES),
    (r"\w{32}\.", r"(?P<value>[0-9a-f]{32}\.[A-Za-z0-9]{16})(?![A-Za-z0-9])"),  # Zhipu
    ("key|密钥", _NAMED_AFTER),
    ("@", r"://[^\s/:@]{0,100}+:(?P<value>[^\s/]{1,200})@(?=[\w\[])"),
    ("hook", r"(?:slack\.com/services/\w++/\w++|/api/webhooks/\d++|/hook)/(?P<value>[\w-]{20,})"),
    ("webhook", _WEBHOOK),
    ("账号", _AFTER_AN_ACCOUNT),
    (
        "authorization",
        r"(?i:authorization\W{1,6}(?:bearer|basic|token|bot)) +"
        r"(?![a-z]{1,15}\b)(?P<value>[\w.~+/=-]{8,})",
    ),
    ("bearer", r"(?i)\bbearer +(?=[\w.~+/-]{0,40}\d)(?P<value>[\w.~+/=-]{16,})"),
    ("cookie", r"(?i)cookie: ?(?P<value>[\w.-]{1,60}+=[^\s\"';]{8,}+(?:; ?[^\s\"';]++)*+)"),
    ("=", r"(?i)[?&](?:key|sig|signature|x-amz-signature|auth)=(?P<value>[\w%.~+/=-]{16,})"),
    (" -p", r"\b(?:mysql|mariadb)\w{0,5} [^|;]{0,120}?(?<= )-p[\"']?(?P<value>[^\s\"'`]+)"),
    (" -[pa]", r"\b(?:sshpass -p ?|redis-cli [^|;]{0,120}?(?<= )-a )[\"']?(?P<value>[^\s\"'`]+)"),
    (" --?u", r"\bcurl [^|;]{0,200}?(?<= )(?:-u|--user) [\"']?[^\s:]{1,99}:(?P<value>[^\s\"'`]+)"),
    (" '", r"(?:(?i:identified by)|PASSWORD) '(?P<value>[^']{1,200})'"),
)
_NAME_HINT = r"pass|pw|pin|secret|token|key|credential|_auth|[密秘私口令授]"
_ANY_HINT = rf"{_NAME_HINT}|@|=|账号|authoriz|bearer| -[-pau]|identified"


def mask(text: str) -> str:
    """`text` with each secret replaced by `[secret]`, on the same number of lines."""
    if "PRIVATE KEY" in text:
        text = compiled(_PRIVATE_KEY).sub(_mask_private_key, text)
    return "\n".join(_masked_lines(text.split("\n")))


def _mask_private_key(key: re.Match[str]) -> str:
    return f"{key['head']} {MASK}" + "\n" * key["body"].count("\n")


def _masked_lines(lines: list[str]) -> Iterator[str]:
    """A value's name may stand above it: at the end of a line, or at the head of a column."""
    hinted, long_run = compiled(_ANY_HINT).search, compiled(_PATTERNS[0][0]).search
    label = previous = ""
    columns: list[str] = []
    for line in lines:
        if "|" not in line:
            columns = []
        elif not line.strip("|-: "):
            columns = _secret_columns(previous)
        elif columns:
            line = "|".join(map(_mask_under, chain(columns, repeat("")), line.split("|")))
        if label and line.strip() and not line.lstrip().startswith("```"):
            line, label = _mask_under(label, line), ""
        lower = line.lower()
        if hinted(lower) or long_run(line):
            line = _mask_line(line, lower)
            if ending := compiled(rf"(?:{NAME})(?: is|是)?\**[:：]\** *$").search(line[-60:]):
                label = ending[0].rstrip(":：* ")
        previous = line
        yield line


def _secret_columns(header: str) -> list[str]:
    names = [cell.strip("*` ") for cell in header.split("|")]
    columns = [name if compiled(rf"(?:{NAME})$").search(name[-60:]) else "" for name in names]
    return columns if any(columns) else []


def _mask_under(name: str, value: str) -> str:
    """Mask a value that stands alone as if its name stood before it."""
    if not name or len(value.split()) != 1 or value.rstrip().endswith(":"):
        return value
    lead = f"{name[-60:]}: "
    masked = mask_named(lead + value)
    return masked.removeprefix(lead) if masked.startswith(lead) else value


def _mask_line(line: str, lower: str) -> str:
    for hint, pattern in _PATTERNS:
        if compiled(hint).search(lower):
            line = compiled(pattern).sub(_mask_value, line)
    return mask_named(line) if compiled(_NAME_HINT).search(lower) else line


def _mask_value(found: re.Match[str]) -> str:
    if is_placeholder(found["value"]):
        return found[0]
    start, end = found.span("value")
    return found.string[found.start() : start] + MASK + found.string[end : found.end()]
