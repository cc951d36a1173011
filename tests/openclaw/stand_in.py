"""Plays the `openclaw` command, whose every run takes seconds, for tests of setup's many cases.

It keeps its cron jobs and the commands it was given in `stand-in.json`. There, `gateway` says
whether jobs can be reached, and `old` makes it take only what release 2026.2.17 takes.
"""

import json
import os
import shutil
import sys
from functools import reduce
from pathlib import Path

FOLDER = Path(os.environ["OPENCLAW_STATE_DIR"])
NEW_FLAGS = ("--force", "--accept-capabilities", "--declaration-key")


def run(words, options, config, state):
    jobs, copy = state["jobs"], FOLDER / "extensions/keep"
    if "--help" in options:
        return "" if state["old"] else "\n".join(NEW_FLAGS)
    if state["old"] and words[1] != "uninstall" and (unknown := options.keys() & NEW_FLAGS):
        sys.exit(f"error: unknown option {unknown}")
    if words[0] == "cron" and not state["gateway"]:
        sys.exit("Gateway not reachable.")
    match words:
        case ["plugins", "install", source]:
            shutil.copytree(source, copy, dirs_exist_ok="--force" in options)
            change(config, "plugins.entries.keep.enabled", True)
        case ["plugins", "uninstall", "keep"]:
            shutil.rmtree(copy)
            change(config, "plugins.entries.keep", None)
        case ["config", "set", path, _] if state["old"] and ".hooks." in path:
            sys.exit('Config validation failed: Unrecognized key: "hooks"')
        case ["config", "set" | "unset", path, *value]:
            change(config, path, json.loads(*value) if value else None)
        case ["cron", "list"]:
            return "[plugins] a notice\n" + json.dumps({"jobs": [*jobs.values()]})
        case ["cron", "add" | "edit", *id]:
            name = options.get("--name") or id[0]
            job = jobs.setdefault(name, {"id": name, "name": name, "enabled": True} | options)
            job["payload"] = {"message": options["--message"]}
        case ["cron", "rm", id]:
            del jobs[id]
        case _:
            sys.exit(f"error: unknown command {words}")
    return ""


def change(config, path, value):
    def inner(table, key):
        return table[int(key)] if isinstance(table, list) else table.setdefault(key, {})

    *parents, last = path.split(".")
    table = reduce(inner, parents, config)
    table[last] = value
    if value is None:
        del table[last]


if __name__ == "__main__":
    files = [FOLDER / "openclaw.json", FOLDER / "stand-in.json"]
    config, state = (json.loads(path.read_text()) for path in files)
    words = [word for word in sys.argv[1:] if not word.startswith("--")]
    options = dict(word.partition("=")[::2] for word in sys.argv[1:] if word.startswith("--"))
    print(run(words, options, config, state))
    if "--help" not in options and words != ["cron", "list"]:
        state["changes"].append(" ".join(words[:3]))
    for path, content in zip(files, (config, state), strict=True):
        path.write_text(json.dumps(content))
