"""The disk, the clock, a provider and keep's own files misbehave."""

import os
import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import psutil
import pytest
import time_machine
from conftest import ROOT
from fake_models import FakeModels
from faults.checks import BEGIN, END, assert_recovered, payload, stored
from talk import talk

from keep import channel

KEY = "The spare key is in the blue teapot."
ASKED = payload(1, "Where is the spare key?")

PYTHON_WRITER = """
import sys, keep
with keep.Keeper() as memory:
    for n in range(int(sys.argv[2])):
        memory.put(f"Writer {sys.argv[1]}, note {n}")
        memory.put(f"Writer {sys.argv[1]}, version {n}", id="shared")
"""


def test_sixteen_writers_lose_nothing(keep, size):
    rounds = size(3, 25)

    def write(writer):
        if writer % 2:
            command = [sys.executable, "-c", PYTHON_WRITER, str(writer), str(rounds)]
            return subprocess.run(command, env=keep.env, cwd=keep.cwd, check=True)
        for n in range(rounds):
            keep("put", f"Writer {writer}, note {n}")
            keep("put", f"Writer {writer}, version {n}", "--id", "shared")
        return None

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(write, range(16)))
    assert len(stored(keep)) == 16 * rounds + 1
    assert len({version["text"] for version in keep.json("get", "shared", "-H")}) == 16 * rounds
    assert_recovered(keep)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits another process.")
def test_on_a_full_disk_writes_are_refused_and_turns_go_on(keep):
    keep("put", KEY)
    keep("pending", "--wait")
    daemon = psutil.Process(channel.daemon_pid(str(keep.store)))
    room = (keep.store / "memory.db-wal").stat().st_size + 300_000
    daemon.rlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    acknowledged = {KEY}
    while not (done := keep.run("put", text := f"Note {len(acknowledged)}")).returncode:
        acknowledged.add(text)
    assert "free space" in done.stderr and "Traceback" not in done.stderr
    assert KEY in keep(*BEGIN, stdin=ASKED)
    daemon.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert {note.text for note in stored(keep)} == acknowledged
    assert_recovered(keep)


def test_a_read_only_store_is_still_read(keep):
    keep("put", KEY)
    keep("pending", "--wait")
    keep.close()
    if os.geteuid() == 0:  # root ignores file modes unless it gives that right up
        keep.program = ["setpriv", "--bounding-set=-dac_override", *keep.program]
    subprocess.run(["chmod", "-R", "a-w", keep.store], check=True)
    assert KEY in keep("find", "spare key")
    assert KEY in keep(*BEGIN, stdin=ASKED)
    assert "permissions" in keep.fails("put", "More")
    assert "permissions" in keep.fails(*END, stdin=ASKED)
    subprocess.run(["chmod", "-R", "u+w", keep.store], check=True)
    assert_recovered(keep)


def test_what_a_crash_left_of_the_socket_and_its_lock_is_replaced(keep):
    keep.store.mkdir()
    (keep.store / channel.SOCKET).write_text("stale")
    (keep.store / channel.LOCK).write_text(str(os.getpid()))
    assert keep.json("daemon", "status")["pid"] is None
    assert_recovered(keep)


def test_a_damaged_store_is_named_and_restored_under_its_daemon(keep):
    keep("put", KEY, "--id", "key")
    keep("data", "backup", "copy.db")
    keep.close()
    with (keep.store / "memory.db").open("r+b") as file:
        file.write(b"garbage" * 2000)
    assert "keep data restore" in keep.fails("find", "key")
    keep("data", "restore", "copy.db")
    assert keep.json("get", "key")["text"] == KEY
    assert_recovered(keep)


def test_no_write_goes_to_a_file_that_was_removed(keep):
    keep("put", "Before")
    for path in keep.store.glob("memory.db*"):
        path.unlink()
    keep("put", "After")
    assert [note.text for note in stored(keep)] == ["After"]


def test_a_provider_that_hangs_holds_up_no_write_and_no_turn(keep):
    with FakeModels() as fake:
        keep.env |= fake.env("openai", "openai")
        keep("put", "Beans go in the north bed.")
        keep("pending", "--wait")
        fake.hanging = True
        keep("put", keep.write("log.md", KEY), "--analyze")
        begun = keep.run(*BEGIN, stdin=ASKED)
        assert KEY in begun.stdout and "gave no answer" in begun.stderr
        keep(*END, stdin=ASKED)
        keep("daemon", "stop")
        fake.hanging = False
        assert_recovered(keep)


@pytest.mark.parametrize("days", [-400, 400])
def test_a_clock_that_jumps_loses_and_reorders_nothing(engine, keeper, tmp_path, days):
    log = tmp_path / "log.md"

    def work(n):
        log.write_text(f"The ferry leaves at {n}.")
        keeper.put_files(log)
        keeper.set_now(f"Plan {n}")
        talk(engine, f"We decided to paint the shed in colour {n}.")
        engine.turns.tidy()
        engine.jobs.drain()
        assert keeper.find("when does the ferry leave?")[0].text == log.read_text()
        assert f"Plan {n}" in talk(engine, "What is the plan?", session=f"other-{n}")

    work(1)
    with time_machine.travel(datetime.now() + timedelta(days)):
        work(2)
    work(3)
    assert [version.text for version in keeper.history("now")] == ["Plan 3", "Plan 2", "Plan 1"]
    assert len(keeper.list(tags={"role": "user"})) >= 3


def test_an_upgrade_replaces_a_busy_daemon_once(keep, tmp_path):
    site = tmp_path / "site"
    for folder in ("keep", "prompts"):
        shutil.copytree(ROOT / folder, site / folder)
    keep.env["PYTHONPATH"] = str(site)
    keep("list")
    daemons = set(keep.daemons())

    def write(n):
        if n == 8:
            upgraded = site / "keep/upgraded"
            upgraded.write_text((site / "keep/__init__.py").read_text() + '__version__ = "999"\n')
            upgraded.replace(site / "keep/__init__.py")
        keep("put", f"Note {n}")
        daemons.update(keep.daemons())

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(24)))
    assert (len(daemons), keep("--version").strip()) == (2, "keep 999")
    assert len(stored(keep)) == 24
    assert_recovered(keep)
