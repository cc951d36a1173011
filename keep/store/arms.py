"""The parts of an agent's prompt, each session's choice of them, and the turns that followed."""

import json
import time
from collections.abc import Collection, Iterable
from dataclasses import asdict, astuple, dataclass, field

from keep.model import LoggedTurn, Scope
from keep.store.database import Database
from keep.store.notes import within

PLAN_SECONDS = 30 * 86400


@dataclass(frozen=True)
class Arm:
    """A row of the table, whose columns the schema explains."""

    id: str
    tokens: int = 0
    core: bool = False
    narrowable: bool = True
    path: str = ""
    pinned: bool = False
    pulls: int = 0
    idle: int = 0
    used: float = 0.0
    unused: float = 0.0
    at: float = 0.0


@dataclass(frozen=True)
class Plan:
    draws: dict[str, float] = field(default_factory=dict)
    """One for each part. They are made once, so the choice holds from turn to turn."""
    kept: list[str] = field(default_factory=list)
    """The parts that stay whatever their draw."""
    left_out: list[str] = field(default_factory=list)
    """What an active session goes without, and any other would."""
    called: list[str] = field(default_factory=list)
    """The parts that the latest message called for."""
    mode: str = "passive"
    changed: bool = False


def of(db: Database, scope: Scope) -> dict[str, Arm]:
    rows = db.all("SELECT * FROM arms WHERE agent = ?", (scope.agent,)) if scope.is_owner else []
    return {row["id"]: Arm(*row[1:]) for row in rows}


def save(db: Database, scope: Scope, arms: Iterable[Arm]) -> None:
    db.many(
        "INSERT OR REPLACE INTO arms VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        ((scope.agent, *astuple(arm)) for arm in arms),
    )


def plan(db: Database, scope: Scope, session: str | None = None) -> Plan | None:
    """A session's plan, or the latest of all."""
    found = db.value(
        "SELECT plan FROM arm_plans WHERE agent = ? AND session = ifnull(?, session)"
        " ORDER BY at DESC LIMIT 1",
        (scope.agent, session),
    )
    return Plan(**json.loads(found)) if found and scope.is_owner else None


def save_plan(db: Database, scope: Scope, session: str, plan: Plan) -> None:
    now = time.time()
    db.run("DELETE FROM arm_plans WHERE at < ?", (now - PLAN_SECONDS,))
    row = (scope.agent, session, now, json.dumps(asdict(plan)))
    db.run("INSERT OR REPLACE INTO arm_plans VALUES (?, ?, ?, ?)", row)


def add_run(
    db: Database, turn: LoggedTurn, plan: Plan, tokens: int, full: int, used: Collection[str]
) -> None:
    row = (turn.pk, plan.mode, tokens, full, plan.changed, json.dumps(sorted(used)))
    db.run("INSERT INTO arm_runs VALUES (?, ?, ?, ?, ?, ?)", row)


def uses(db: Database, scope: Scope, limit: int) -> list[tuple[str, str]]:
    """The latest prompts, each with the ids of the arms that its turn used, as JSON."""
    sql, params = within(scope, "t")
    rows = db.all(
        "SELECT substr(prompt, 1, 300), used FROM arm_runs r CROSS JOIN turns t ON t.pk = r.turn"
        f" WHERE {sql} ORDER BY r.turn DESC LIMIT ?",
        [*params, limit],
    )
    return [(prompt, used) for prompt, used in rows]


def runs(db: Database, scope: Scope) -> dict[str, dict[str, int]]:
    """For each mode: its turns, their mean tokens, and how they ended."""
    sql, params = within(scope, "t")
    rows = db.all(
        "SELECT mode, count(*) AS turns, round(avg(r.tokens)) AS tokens,"
        " round(avg(full_tokens)) AS full_tokens, sum(changed) AS prompt_changes,"
        " sum(outcome = 'success') AS success, sum(outcome = 'failure') AS failure,"
        " sum(outcome = 'corrected') AS corrected, sum(outcome = 'unknown') AS unknown"
        f" FROM arm_runs r JOIN turns t ON t.pk = r.turn WHERE {sql} GROUP BY mode",
        params,
    )
    return {row[0]: {key: int(row[key]) for key in row.keys()[1:]} for row in rows}
