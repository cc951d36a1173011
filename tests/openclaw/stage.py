"""A host's files and payloads, for tests that need no running host."""

import json
import shlex
import sys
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


class StandIn:
    """A host with one workspace, whose `openclaw` command is `stand_in.py`."""

    def __init__(self, env, bin):
        self.env, self.folder = env, configure(env, {"tools": {"profile": "coding"}})
        self.workspace = self.folder / "workspace"
        self.write("memory/2026-03-01.md", "- The padlock opens with 7391.\n")
        self.agents_md = self.write("AGENTS.md", "# Agents\n")
        self._state = self.folder / "stand-in.json"
        self._state.write_text("{}")
        self.set(gateway=True, old=False, jobs={}, changes=[])
        command = [sys.executable, "-IS", str(Path(__file__).with_name("stand_in.py"))]
        bin.mkdir()
        (bin / "openclaw").write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        (bin / "openclaw").chmod(0o700)
        env["PATH"] = str(bin)

    def write(self, name, text):
        path = self.workspace / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    @property
    def config(self):
        return json.loads((self.folder / "openclaw.json").read_text())

    def configure(self, **sections):
        configure(self.env, self.config | sections)

    @property
    def state(self):
        return json.loads(self._state.read_text())

    def set(self, **state):
        self._state.write_text(json.dumps(self.state | state))


def facts(key="main", **more):
    return {"id": "run-1", "sessionKey": f"agent:main:{key}", "sessionId": "s1"} | more


def chat(sender, to=None, **more):
    return {"channel": "telegram", "senderId": sender, "chatId": to or sender} | more


def transcript_lines(messages):
    events = [{"type": "message", "message": message} for message in messages]
    return [json.dumps(e, ensure_ascii=False) for e in ({"type": "session", "id": "s1"}, *events)]


def write_transcript(folder, data, name="s1.jsonl"):
    """In the older format, from messages or from bytes."""
    path = folder / "agents/main/sessions" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    whole = data if isinstance(data, bytes) else "\n".join(transcript_lines(data)).encode()
    path.write_bytes(whole)
    return path


def user(text, at, **more):
    return {"role": "user", "content": text, "timestamp": at * 1000} | more


def assistant(text, at, run=None, **more):
    content = [{"type": "text", "text": text}] if isinstance(text, str) else text
    named = {"__openclaw": {"runId": run}} if run else {}
    return {"role": "assistant", "content": content, "timestamp": at * 1000} | named | more
