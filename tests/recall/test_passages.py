import os
import re
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from keep.core.model import estimate_tokens
from keep.ingest.splitting import MAX_TOKENS, split
from keep.language.dates import date_in, periods_in
from keep.store import passages

LOG = """# Trip

## Packing
- Clothes
  - Rain jacket

| Item | Weight |
|---|---|
| Tent | 2 kg |

```sh
# not a heading
pack --all
```
"""


def test_each_block_knows_its_lines_and_what_it_stands_under():
    assert [(b.text.strip(), b.lines, b.headings[-1], b.parents) for b in split(LOG)][1:] == [
        ("- Rain jacket", (5, 5), "Packing", ("Clothes",)),
        ("| Item | Weight |\n|---|---|", (7, 8), "Packing", ()),
        ("| Tent | 2 kg |", (9, 9), "Packing", ("Item | Weight",)),
        ("```sh\n# not a heading\npack --all\n```", (11, 14), "Packing", ()),
    ]


def test_a_transcript_splits_by_speaker():
    blocks = split("Ann: hello\nand more\n**Bob:** hi\n[10:02] Ann: bye\n")
    assert [(block.speaker, block.lines) for block in blocks] == [
        ("Ann", (1, 2)),
        ("Bob", (3, 3)),
        ("Ann", (4, 4)),
    ]


PIECES = ["# Title\n", "- item\n", "    - deep\n", "\n", "```\n", "| a | b |\n|-|-|\n", "> quote\n"]
PIECES += ["Ann: hi\n", "A sentence goes here. " * 40, "很长的句子" * 90, "x" * 900, "---\n", "\r"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_word_is_lost_and_no_block_is_too_long(text):
    blocks, lines = list(split(text)), text.split("\n")
    kept = "".join(block.text + "".join(block.headings) for block in blocks)
    assert set(re.findall(r"\w", text)) <= set(kept)
    for block in blocks:
        assert estimate_tokens(block.text) <= MAX_TOKENS
        assert block.text.strip() in "\n".join(lines[block.lines[0] - 1 : block.lines[1]])


@pytest.mark.parametrize(
    "name",
    ["2026-03-04.md", "20260304", "4 March 2026", "Mar 4th, 2026", "2026年3月4日", "4.3.2026"],
)
def test_dates_as_people_write_them(name):
    assert date_in(name) == date(2026, 3, 4)


@pytest.mark.parametrize("name", ["03/04/2026", "2026-02-31", "order 1202603041"])
def test_what_is_no_date(name):
    assert date_in(name) is None


@pytest.mark.parametrize(
    "heading",
    [
        "OpenClaw 2026.3.4",
        "Upgraded from 2026.3.1 to 2026.3.4",
        "v2026.3.4",
        "升级到 2026.3.4",
        "Версия 2026.3.4",
    ],
)
def test_a_version_is_no_date(heading):
    assert date_in(heading) is None and periods_in(heading, date(2026, 4, 1)) == []
    assert (
        date_in("Deadline updated to 2026.3.4")
        == date_in("OpenClaw 2026.03.04")
        == date(2026, 3, 4)
    )


def test_a_heading_dates_what_is_under_it_and_front_matter_is_found(memory):
    memory.write({"notes": "---\nauthor: quokka\n---\n## 2025-02-03\nThe boiler was serviced.\n"})
    hit = memory.find("boiler")[0]
    assert (hit.date, hit.lines) == (date(2025, 2, 3), (5, 5))
    assert memory.first("quokka") == "author: quokka"


def test_old_lines_of_an_undated_file_keep_their_day(memory):
    path = memory.folder / "MEMORY.md"
    path.write_text("- The boiler is in the attic.\n")
    os.utime(path, (then := datetime(2025, 2, 3).timestamp(), then))
    memory.write({})
    memory.write({"MEMORY": "- The boiler is in the attic.\n- The kayak is in the shed.\n"})
    assert memory.find("boiler")[0].date == date(2025, 2, 3)
    assert memory.find("kayak")[0].date == date.today()


def test_an_append_embeds_one_line_and_a_rename_none(memory):
    memory.write({"2026-02-01": "- One heron.\n- Two otters.\n"})
    memory.write({"2026-02-01": "- One heron.\n- Two otters.\n- Three voles.\n"}, embed=False)
    assert memory.engine.ranker.backlog()[0] == 1
    memory.write({})
    (memory.folder / "2026-02-01.md").rename(memory.folder / "2026-02-02.md")
    memory.write({}, embed=False)
    assert memory.engine.ranker.backlog()[0] == 0
    assert [hit.date for hit in memory.find("otters") if "otter" in hit.text] == [date(2026, 2, 2)]
    assert passages.check(memory.engine.db) == []


def test_the_newest_are_embedded_first(memory):
    memory.write({"2026-05-01": "New.", "2020-01-01": "Old."}, embed=False)
    waiting = [passage.text for passage in passages.unembedded(memory.engine.db, 100)]
    assert (waiting[0], waiting[-1]) == ("New.", "Old.")
