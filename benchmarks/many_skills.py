"""What 2,000 skills do to `keep now`: two stores with the same logs, asked in turn."""

import argparse
import itertools
import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from random import Random
from statistics import mean, median
from tempfile import TemporaryDirectory

import corpora

from keep.model import estimate_tokens

ACTIONS = "deploy, restart, back up, audit, rename, monitor, migrate, test, document, benchmark"
OWNERS = (
    "billing, search, garden, payroll, travel, school, invoice, photo, recipe, newsletter,"
    " calendar, warehouse, support, chat, weather, music, library, clinic, parking, survey"
)
THINGS = "service, database, dashboard, queue, archive, website, report, cluster, importer, cache"
ADVICE = [
    "Take a snapshot first, and keep it for {} days.",
    "It times out after {} seconds, so run it in the background.",
    "Tell the team in channel {} before you begin.",
    "Its settings are in profile {}, and the default profile is out of date.",
]


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._env = {k: v for k, v in os.environ.items() if not k.startswith("KEEP_")} | {
            "KEEP_STORE_PATH": str(folder / "store"),
            "KEEP_LOCAL_ONLY": "1",
            "OPENCLAW_STATE_DIR": str(folder / "openclaw"),
        }

    def keep(self, *arguments: str) -> str:
        command = [sys.executable, "-m", "keep", *arguments]
        return subprocess.check_output(command, cwd=self.folder, env=self._env, encoding="utf-8")


def made_up_skills() -> dict[str, dict[str, str]]:
    tasks = itertools.product(*(words.split(", ") for words in (ACTIONS, OWNERS, THINGS)))
    return {
        f"work-{number:05}": {
            "issue": "{} the {} {}".format(*task).capitalize(),
            "insight": ADVICE[number % len(ADVICE)].format(number),
        }
        for number, task in enumerate(tasks, 1)
    }


def measure(corpus: corpora.Corpus, plain: Store, skilled: Store) -> dict[str, str]:
    skills = made_up_skills()
    (skilled.folder / "book.json").write_text(json.dumps({"skills": skills}))
    skilled.keep("skills", "import", "book.json")
    for store in (plain, skilled):
        corpus.write(store.folder / "workspace")
        store.keep("put", "workspace")
        store.keep("pending", "--wait")
    seconds, recall, found, blocks = defaultdict(list), defaultdict(list), defaultdict(list), []
    for question, store in itertools.product(corpus.questions, (plain, skilled)):
        start = time.perf_counter()
        blocks.append(store.keep("now", "-n", "10", "--query", question.text))
        seconds[store].append(time.perf_counter() - start)
        recall[store].append(question.recall(blocks[-1]))
        hits = json.loads(store.keep("find", "--json", "-n", "60", "--", question.text))
        found[store].append(question.recall("\n".join(hit["text"] for hit in hits)[:4000]))
    asked = {
        id: skilled.keep("now", "--query", f"Please {skills[id]['issue'].lower()} tonight")
        for id in Random(0).sample(sorted(skills), 50)
    }
    return {
        "live skills": f"{len(skilled.keep('--ids', 'skills').split())}",
        "largest block, tokens": f"{max(map(estimate_tokens, [*blocks, *asked.values()]))}",
        "now recall, without / with": f"{mean(recall[plain]):.3f} / {mean(recall[skilled]):.3f}",
        "find recall, without / with": f"{mean(found[plain]):.3f} / {mean(found[skilled]):.3f}",
        "now time, with / without": f"{median(seconds[skilled]) / median(seconds[plain]):.2f}",
        "questions given a skill": f"{sum('work-0' in b for b in blocks)} of {len(blocks) // 2}",
        "tasks given their skill": f"{sum(id in asked[id] for id in asked)} of {len(asked)}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locomo", type=Path, metavar="DIR", help="Use its first conversation.")
    given = parser.parse_args()
    corpus = corpora.locomo(given.locomo)[0] if given.locomo else corpora.workspace()
    with ExitStack() as stack:
        stores = [Store(Path(stack.enter_context(TemporaryDirectory()))) for _ in range(2)]
        for store in stores:
            stack.callback(store.keep, "daemon", "stop")
        for name, figure in measure(corpus, *stores).items():
            print(f"{name:28} {figure}")


if __name__ == "__main__":
    main()
