"""A host's files and payloads, for tests that need no running host."""

import json
from pathlib import Path

OWNED = {
    "commands": {"ownerAllowFrom": ["telegram:1001"]},
    "channels": {"telegram": {"dmPolicy": "allowlist", "allowFrom": ["1001", "2002"]}},
}


def configure(env, config):
    """Write openclaw.json, and give the host's folder."""
    folder = Path(env["OPENCLAW_STATE_DIR"])
    folder.mkdir(exist_ok=True)
    (folder / "openclaw.json").write_text(json.dumps(config))
    return folder


def facts(key="main", **more):
    return {"id": "run-1", "sessionKey": f"agent:main:{key}", "sessionId": "s1"} | more


def chat(sender, to=None, **more):
    return {"channel": "telegram", "senderId": sender, "chatId": to or sender} | more


def user(text, at, **more):
    return {"role": "user", "content": text, "timestamp": at * 1000} | more


def assistant(text, at, run=None, **more):
    content = [{"type": "text", "text": text}] if isinstance(text, str) else text
    named = {"__openclaw": {"runId": run}} if run else {}
    return {"role": "assistant", "content": content, "timestamp": at * 1000} | named | more
