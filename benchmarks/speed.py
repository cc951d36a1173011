"""Times the hooks' commands, as multiples of `python -c pass` in the same run."""

import argparse
import json
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median, quantiles

import corpora
import psutil
import stores
from stores import Store


def seconds(action: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - start


def python() -> float:
    return seconds(subprocess.run, [sys.executable, "-c", "pass"], check=True)


def now(store: Store, query: str) -> float:
    return seconds(store.keep, "now", "-n", "10", "--query", "-", stdin=query)


def put(store: Store) -> float:
    return seconds(store.keep, "put", "memory/")


def first_index(store: Store, queries: list[str]) -> dict[str, str]:
    start = time.perf_counter()
    returned = put(store)
    floors, times = zip(*((python(), now(store, query)) for query in queries), strict=True)
    if not json.loads(store.keep("pending", "--json"))["passages"]:
        raise SystemExit("Embedding ended before it could be timed. Raise --copies.")
    store.keep("pending", "--wait")
    return {
        "first `put` returns": f"{returned:.0f} s",
        "all is embedded": f"{time.perf_counter() - start:.0f} s",
        "`now` while embedding": f"{median(times) / median(floors):.1f}x",
    }


def hooks(store: Store, queries: list[str]) -> dict[str, str]:
    log = max(store.workspace.glob("memory/*.md"), key=lambda path: path.stat().st_size)
    times = defaultdict(list)
    for number, query in enumerate(queries):
        times["python"].append(python())
        times["`now`"].append(now(store, query))
        if number % 4 == 0:
            times["`put` unchanged"].append(put(store))
            with log.open("a", encoding="utf-8") as out:
                out.write(f"\n- Parcel {7000 + number} went to the depot.\n")
            times["`put` one line"].append(put(store))
    daemon = psutil.Process(json.loads(store.keep("daemon", "status", "--json"))["pid"])
    memory = sum(process.memory_info().rss for process in (daemon, *daemon.children()))
    for query in queries[:5]:
        store.keep("daemon", "stop")
        times["`now` cold"].append(now(store, query))
    floor = median(times.pop("python"))
    ratios = {name: median(values) / floor for name, values in times.items()}
    ratios["`now`, p95"] = quantiles(times["`now`"], n=20)[-1] / floor
    return {name: f"{ratio:.1f}x" for name, ratio in sorted(ratios.items())} | {
        "daemon's memory": f"{memory // 10**6} MB",
        "`python -c pass`": f"{floor * 1000:.1f} ms",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path, help="a folder of LoCoMo's JSON files")
    parser.add_argument("--copies", type=int, default=16, help="of the conversations")
    parser.add_argument("--reuse-vectors", action="store_true", help="embed only one copy")
    arguments = parser.parse_args()
    conversations = corpora.locomo(arguments.locomo)
    queries = [question.text for corpus in conversations for question in corpus.questions[:12]]
    with stores.fresh() as store:
        store.write_copies(conversations, range(arguments.copies))
        size = sum(path.stat().st_size for path in store.workspace.glob("memory/*.md"))
        if arguments.reuse_vectors:
            store.index_with_reused_vectors()
            store.keep("pending", "--wait")
            first = {}
        else:
            first = first_index(store, queries)
        figures = hooks(store, queries) | first
    stores.print_table(["Measure", f"{size / 10**6:.0f} MB of logs"], figures.items())


if __name__ == "__main__":
    main()
