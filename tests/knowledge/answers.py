"""Answers to a request for consolidation, as a careful model would give them."""

import json
import time


def ago(days):
    return time.time() - days * 86_400


def records(prompt):
    return [json.loads(line) for line in prompt.split("\n") if line.startswith(("[", '{"entry'))]


def line(prompt, words):
    """The number of the line that holds these words, if the request has one."""
    rows = (row for row in records(prompt) if isinstance(row, list))
    return next((row[0] for row in rows if words in row[-1]), None)


def entry(prompt, words):
    rows = (row for row in records(prompt) if isinstance(row, dict))
    return next((row["entry"] for row in rows if words in row["text"]), "")


def change(prompt, action, quote, of=None, against=(), **fields):
    cited = {"line": line(prompt, quote), "quote": quote}
    others = {
        "entry": entry(prompt, of) if of else "",
        "against": [line(prompt, w) for w in against],
    }
    return {"action": action, **cited, **others, **fields}
