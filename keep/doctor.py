"""Checks all that keep depends on. Each failure names its fix."""

import stat
import subprocess
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from keep import channel
from keep.config import host_config, host_config_path
from keep.engine import Engine
from keep.errors import KeepError
from keep.model import Kind, Scope
from keep.openclaw import checks, plugin
from keep.openclaw.checks import Finding
from keep.openclaw.setup import Setup
from keep.store import jobs, notes, passages, turns
from keep.store.database import FILE_NAME

TURNS_LOOKED_AT = 500
DAEMON_SECONDS = 10


def examine(store: Path, env: Mapping[str, str], engine: Callable[[], Engine]) -> list[Finding]:
    """One check that cannot run stops no other. `engine` opens the store."""
    found = _attempt("store", lambda: _store(engine()))
    usable = all(finding.level != "fail" or finding.repair for finding in found)
    if usable:
        for name, check in (("index", _index), ("model", _model), ("providers", _providers)):
            found += _attempt(name, partial(check, engine()))
        found += _attempt("jobs", partial(_jobs, engine()))
    found += _attempt("daemon", partial(_daemon, store, env))
    guests_seen = usable and _has_met_guests(engine())
    return found + _attempt("openclaw", partial(_host, Setup(store, env, engine), guests_seen))


def _attempt(name: str, check: Callable[[], Iterator[Finding]]) -> list[Finding]:
    found: list[Finding] = []
    try:
        found.extend(check())
    except (KeepError, OSError) as error:  # a KeepError's message ends with its fix
        found.append(Finding(name, "fail", str(error)))
    return found


def _store(engine: Engine) -> Iterator[Finding]:
    db = engine.db
    if problems := db.problems():
        fix = "Bring back a copy with `keep data restore FILE`."
        yield Finding("store", "fail", f"{db.path} is damaged: {problems[0]}", fix)
        return
    with db.write():
        counts = [notes.count(db, Scope(agent)) for agent in notes.agents(db)]
    total, captured = (
        sum(sum(c.values()) for c in counts),
        sum(c.get(Kind.MESSAGE, 0) for c in counts),
    )
    yield Finding("store", "ok", f"{db.folder}: {total:,} notes, {captured:,} of them messages.")
    for path in (db.folder, db.folder / FILE_NAME):
        if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
            detail, fix = f"Other users have access to {path}.", f"Run `chmod go= {path}`."
            yield Finding("store", "warn", detail, fix, partial(path.chmod, mode & 0o700))
    for problem in engine.policy.problems:
        yield Finding("policy", "fail", problem, "Correct it. `keep policy` shows the rules.")


def _index(engine: Engine) -> Iterator[Finding]:
    def rebuild() -> None:
        passages.purge(engine.db)
        engine.ranker.drop_index()
        jobs.enqueue(engine.db, "embed")

    for problem in passages.check(engine.db):
        yield Finding("index", "fail", f"Found {problem}.", "Run `keep doctor --fix`.", rebuild)
    missing, total = engine.ranker.backlog()
    if missing:
        detail = f"{missing:,} of {total:,} passages have no vector yet."
        yield Finding("index", "warn", detail, "Run `keep pending --wait`.")
    else:
        yield Finding("index", "ok", f"{total:,} passages, all embedded.")


def _model(engine: Engine) -> Iterator[Finding]:
    embedder = engine.models.embedder
    try:
        embedder.embed(["doctor"], query=True)
    except KeepError as error:
        detail = f"Search uses keywords only: {error}"
        download = None if embedder.remote else partial(embedder.embed, ["doctor"])
        yield Finding(
            "model",
            "fail",
            detail,
            "`keep doctor --fix` downloads it." if download else "",
            download,
        )
    else:
        yield Finding("model", "ok", f"{embedder.name} answers.")


def _providers(engine: Engine) -> Iterator[Finding]:
    facts = engine.models.describe()
    for problem in facts["problems"]:
        yield Finding("providers", "fail", problem)
    if facts["paid_tokens_today"] and facts["paid_tokens_today"] >= facts["daily_tokens"]:
        fix = "Wait until tomorrow, or raise it with `keep config daily_tokens N`."
        yield Finding("providers", "warn", "Today's cap on tokens is reached.", fix)
    elif (llm := engine.models.llm) and not facts["problems"]:
        llm.complete("Reply with OK.")
    leaves = " ".join(facts["leaves"]) or "Nothing goes to a provider."
    yield Finding("providers", "ok", f"Language model: {facts['llm']}. {leaves}")


def _jobs(engine: Engine) -> Iterator[Finding]:
    errors = {job.kind: job.error for job in jobs.waiting(engine.db) if job.error}
    for kind, error in errors.items():
        fix = "Mend that, and run `keep pending --retry`."
        yield Finding(
            "jobs", "fail", f"`{kind}` waits: {error}", fix, partial(jobs.retry, engine.db)
        )


def _daemon(store: Path, env: Mapping[str, str]) -> Iterator[Finding]:
    pid = channel.daemon_pid(str(store))
    if pid is None:
        yield Finding("daemon", "ok", "Not running. Any command starts it.")
    elif _answers(store, env):
        yield Finding("daemon", "ok", f"Running, pid {pid}.")
    else:
        fix = f"Run `kill -9 {pid}`, which is safe. Its log is {store / channel.LOG}."
        yield Finding("daemon", "fail", f"Pid {pid} does not answer.", fix)


def _host(setup: Setup, guests_seen: bool) -> Iterator[Finding]:
    if not host_config(setup.env):
        detail = f"No host is set up at {host_config_path(setup.env)}."
        yield Finding("openclaw", "warn", detail, "If it is elsewhere, set OPENCLAW_STATE_DIR.")
        return
    yield from checks.connection(setup)
    yield from checks.settings(setup.env, guests_seen)


def _has_met_guests(engine: Engine) -> bool:
    """Senders that the host approved by pairing are in no config, but are in the turn log."""
    return any(
        turn.scope.audience.startswith("guest:")
        for agent in notes.agents(engine.db)
        for turn in turns.recent(engine.db, Scope(agent), TURNS_LOOKED_AT)
    )


def _answers(store: Path, env: Mapping[str, str]) -> bool:
    asking = [*plugin.COMMAND, "--store", str(store), "--version", "config"]
    try:
        subprocess.run(asking, env=env, capture_output=True, timeout=DAEMON_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return True
