"""What `keep doctor` looks at in the host."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, Literal

from keep.config import dig, host_config
from keep.errors import BadInput, KeepError
from keep.openclaw import access, grants, plugin, schedule, spool
from keep.openclaw.hooks import file_limit
from keep.openclaw.runs import GATE_TOOL
from keep.openclaw.setup import Setup
from keep.openclaw.workspace import BLOCK_END, BLOCK_START, agents, has_block
from keep.text import read_text

RECENT_SECONDS = 7 * 86400
KEPT_HEAD, KEPT_TAIL = 0.44, 0.14
"""The shares of its limit that the host keeps of an AGENTS.md that is too long."""


@dataclass(frozen=True)
class Finding:
    check: str
    level: Literal["ok", "warn", "fail"]
    detail: str
    fix: str = ""
    repair: Callable[[], object] | None = None
    """The fix, where it is safe to apply unasked."""


def connection(setup: Setup) -> Iterator[Finding]:
    """The plugin, its grants, its job, and how its hooks last went."""
    store, env = setup.store, setup.env
    if (folder := plugin.installed(env)) is None:
        yield Finding("plugin", "fail", "Not installed in OpenClaw.", "Run `keep setup`.")
        return

    def renew() -> None:
        for step in setup.installing():
            step.run()

    if plugin.is_current(folder, store):
        yield Finding("plugin", "ok", f"This keep's, in {folder}.")
    else:
        detail = f"The one in {folder} is from another keep, or for another store."
        yield Finding("plugin", "fail", detail, "Run `keep setup`, and restart the gateway.")
    if missing := grants.missing(store, env):
        detail = f"openclaw.json lacks keep's part of {', '.join(missing)}."
        safe = renew if plugin.is_current(folder, store) else None
        yield Finding("grants", "fail", detail, "Run `keep setup`.", safe)
    else:
        yield Finding("grants", "ok", "Enabled, with its hooks and tools allowed.")
    yield _job(store, env)
    yield from _hooks(env)
    if waiting := spool.waiting(store, env):
        detail = f"{len(waiting)} turn(s) wait to be stored."
        fix = "Run `keep doctor --fix`."
        yield Finding("spool", "warn", detail, fix, lambda: spool.drain(setup.engine()))


def settings(env: Mapping[str, str], guests_seen: bool = False) -> Iterator[Finding]:
    """Host settings that silence keep, or that let others reach what keep guards."""
    config = host_config(env)
    for path in ("plugins.enabled", f"{grants.ENTRY}.hooks.allowPromptInjection"):
        if dig(config, *path.split(".")) is False:
            yield Finding(
                "grants", "fail", f"{path} is off.", f"Run `openclaw config unset {path}`."
            )
    if "keep" in (dig(config, "plugins", "deny") or ()):
        yield Finding("grants", "fail", "plugins.deny names keep.", "Take it out of that list.")
    for path, tools in grants.tool_policies(config):
        if _denies(tools, GATE_TOOL, "keep", "group:plugins"):
            detail = f"{path}.deny hides {GATE_TOOL}, by which keep knows its owner's turns."
            yield Finding("owner", "fail", detail, f"Take keep's tools out of {path}.deny.")
    if access.channels(env) and not access.owners(env):
        yield _no_owner(env)
    yield from _guests(env, guests_seen)
    yield from _blocks(env)


def _job(store: Path, env: Mapping[str, str]) -> Finding:
    try:
        jobs = schedule.existing(env)
    except KeepError as error:
        return Finding("cron", "warn", str(error), "Start the gateway, and look again.")
    for name, agent in schedule.wanted(env).items():
        if dig(jobs, name, "payload", "message") != schedule.message(store, agent):
            detail = f"The job {name} is {'out of date' if name in jobs else 'missing'}."
            return Finding(
                "cron", "fail", detail, "Run `keep setup`.", lambda: schedule.add(store, env)
            )
        id = jobs[name]["id"]
        if not jobs[name].get("enabled"):
            return Finding("cron", "warn", f"{name} is off.", f"Run `openclaw cron enable {id}`.")
        if failure := dig(jobs, name, "state", "lastError"):
            fix = f"See `openclaw cron runs --id {id}`."
            return Finding("cron", "fail", f"{name} last failed: {failure}", fix)
    return Finding("cron", "ok", f"Scheduled: {', '.join(jobs)}.")


def _hooks(env: Mapping[str, str]) -> Iterator[Finding]:
    folder = spool.plugin_state(env)
    runs = {path.stem: run for path in sorted(folder.glob("runs/*.json")) if (run := _trace(path))}
    failed = [run for run in runs.values() if not run["ok"] and _age(run) < RECENT_SECONDS]
    for run in failed:
        detail = f"`{run['hook']}` failed {_when(run)}: {run['problem']}"
        yield Finding("hooks", "fail", detail, "Mend that. Its next good run clears this.")
    if "begin" not in runs:
        fix = "Run `openclaw gateway restart`, and send the agent a message."
        yield Finding("hooks", "warn", "No turn has reached keep yet.", fix)
    elif not failed:
        last = [f"{name} {_when(runs[name])}" for name in ("begin", "end") if name in runs]
        yield Finding("hooks", "ok", f"Last {', '.join(last)}.")
    problem = _trace(folder / "problem.json")
    if problem and problem not in failed and _age(problem) < 86400:
        detail = f"`{problem['hook']}` said {_when(problem)}: {problem['problem']}"
        yield Finding("hooks", "warn", detail, "Nothing, if that has passed.")


def _no_owner(env: Mapping[str, str]) -> Finding:
    known = [f"{name}:{id}" for name, ids in access.senders(env).items() for id in ids - {"*"}]
    example = known[0] if len(known) == 1 else "CHANNEL:YOUR_ID"
    return Finding(
        "owner",
        "fail",
        "OpenClaw names no owner, so in chats you are a guest and get none of your memory.",
        f"""Run `openclaw config set commands.ownerAllowFrom '["{example}"]'`.""",
    )


def _guests(env: Mapping[str, str], seen: bool) -> Iterator[Finding]:
    config = host_config(env)
    guests = seen or access.admits_guests(env)
    if guests and not access.isolates_senders(env):
        detail = "Guests share your session, so the host shows them your conversation."
        fix = "Run `openclaw config set session.dmScope per-channel-peer`."
        yield Finding("guests", "warn", detail, fix)
    if access.merges_groups(env):
        detail = "Groups share your session, so the host shows them your conversation."
        yield Finding("guests", "warn", detail, "Unset session.groupScope and session.scope.")
    grouped = any(
        channel.get("groupPolicy") == "open" or channel.get("groups") or channel.get("guilds")
        for channel in access.channels(env).values()
    )
    tools = config.get("tools") or {}
    sandbox = dig(config, "agents", "defaults", "sandbox", "mode")
    fenced = (
        sandbox == "all"
        or (sandbox == "non-main" and (access.isolates_senders(env) or not guests))
        or tools.get("profile") in ("minimal", "messaging")
        or any(
            _denies(policy, "exec", "group:runtime") and _denies(policy, "read", "group:fs")
            for policy in (tools, dig(tools, "toolsBySender", "*"))
        )
    )
    if (guests or grouped) and not fenced:
        detail = "Guests and groups can have the agent run commands and read files, keep's too."
        fix = (
            'Deny group:runtime and group:fs to "*" in tools.toolsBySender, with an empty entry '
            "for yourself, or set agents.defaults.sandbox.mode."
        )
        yield Finding("guests", "warn", detail, fix)
    if guests and any((agent.workspace / "MEMORY.md").exists() for agent in agents(env)):
        detail = "The host itself puts MEMORY.md in the prompt of guests' direct chats."
        fix = "Keep private facts in memory/, or give guests their own agent in `bindings`."
        yield Finding("guests", "warn", detail, fix)


def _blocks(env: Mapping[str, str]) -> Iterator[Finding]:
    for agent in agents(env):
        path, limit = agent.workspace / "AGENTS.md", file_limit(agent, "AGENTS.md")
        try:
            text = read_text(path) if has_block(agent.workspace) else ""
        except BadInput as error:
            yield Finding("AGENTS.md", "warn", str(error), "The host reads it as UTF-8.")
            continue
        if len(text) <= limit or text.find(BLOCK_END) < limit * KEPT_HEAD:
            continue
        detail = f"{path} has {len(text):,} characters, and the host cuts it to {limit:,}."
        fix = "Move keep's block to the top, or raise agents.defaults.bootstrapMaxChars."
        if len(text) - text.find(BLOCK_START) < limit * KEPT_TAIL:
            yield Finding("AGENTS.md", "warn", f"{detail} keep's block stays only while last.", fix)
        else:
            yield Finding("AGENTS.md", "fail", f"{detail} keep's block is cut off.", fix)


def _denies(policy: Any, *names: str) -> bool:
    return any(fnmatch(name, str(rule)) for rule in dig(policy, "deny") or () for name in names)


def _trace(path: Path) -> dict[str, Any] | None:
    try:
        run = json.loads(read_text(path))
        return {key: run[key] for key in ("hook", "at", "ok", "problem")}
    except (BadInput, ValueError, TypeError, KeyError):
        return None


def _age(run: dict[str, Any]) -> float:
    return time.time() - float(run["at"]) / 1000


def _when(run: dict[str, Any]) -> str:
    return time.strftime("at %Y-%m-%d %H:%M", time.localtime(run["at"] / 1000))
