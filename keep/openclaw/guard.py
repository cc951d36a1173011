"""Which `keep` shell commands an agent may run. The shell acts as the owner, whoever asked."""

import re
from collections.abc import Mapping

from keep.openclaw.runs import Run, place
from keep.openclaw.workspace import agents

_NAMED_AGENT = re.compile(r"""(?:--agent[ =]+|KEEP_AGENT\b=?)["']?([\w-]*)""")
_WHOLE_STORE = re.compile(r"\bkeep\b[^;&|\n]{0,200}?\s(data|inspect|setup)\b")


def objection(run: Run, command: str, env: Mapping[str, str]) -> str:
    """Why a command that names keep must not run, or nothing."""
    turn, _ = place(run, "", env)
    # Only the owner schedules jobs, and this one's output goes to no chat.
    unattended = run.key.startswith("cron:") and not run.chat
    if not (turn.scope.is_owner or unattended):
        return (
            "Shell commands that name `keep` run only in the owner's own conversations. "
            "The tools keep_search and keep_remember work on this conversation's memory."
        )
    if any(name.lower() != run.agent for name in _NAMED_AGENT.findall(command)):
        return "Each agent's memory is its own. Leave out --agent and KEEP_AGENT."
    if run.agent != agents(env)[0].id and (found := _WHOLE_STORE.search(command)):
        return f"`keep {found[1]}` reaches other agents' memory. Ask the owner to run it."
    return ""
