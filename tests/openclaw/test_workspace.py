import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from openclaw.stage import configure

from keep.openclaw.workspace import BLOCK_START, agent_for, announce, withdraw


def test_any_command_appends_the_block_once_and_a_removed_one_stays_removed(keep):
    keep.write("memory/a.md", "- tea")
    path = keep.write("AGENTS.md", "# Mine\n")
    assert keep.run("list", env={"KEEP_NO_SETUP": "1"}).stderr == ""
    assert "Added keep's protocol block" in keep.run("list").stderr
    assert keep.run("list").stderr == ""
    assert path.read_text().count(BLOCK_START) == 1
    path.write_text("# Mine\n")
    keep("list")
    assert path.read_text() == "# Mine\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["# Café\n", "# Café\r\nBe kind.\r\n", "# Café\r", "No end of line"]
)
def test_the_users_bytes_stay(env, tmp_path, encoding, text):
    (tmp_path / "SOUL.md").touch()
    path, store = tmp_path / "AGENTS.md", tmp_path / "store"
    path.write_bytes(mine := text.encode(encoding))
    with ThreadPoolExecutor(8) as racers:
        assert sum(map(bool, racers.map(lambda _: announce(tmp_path, env, store), range(8)))) == 1
    assert path.read_bytes().startswith(mine)
    whole = path.read_bytes().decode(encoding)
    assert BLOCK_START in whole.splitlines()
    assert len({*re.findall(r"\r\n|\r|\n", whole)}) == 1
    withdraw(tmp_path, store)
    assert path.read_bytes() == mine
    assert announce(tmp_path, env, store) is None


@pytest.mark.parametrize("command", [["doctor"], ["daemon", "status"], ["config"], ["now"]])
def test_commands_of_every_kind_append_it_but_a_dry_run_does_not(keep, command):
    keep.write("SOUL.md", "Be kind.")
    keep("learn", "--dry-run")
    assert not (keep.cwd / "AGENTS.md").exists()
    assert "Added keep's protocol block" in keep.run(*command).stderr


def test_a_file_named_memory_makes_no_workspace(env, tmp_path):
    (tmp_path / "memory").touch()
    assert announce(tmp_path, env, tmp_path / "store") is None


def test_a_folder_with_only_agents_md_is_a_workspace_if_the_host_names_it(env, tmp_path):
    (tmp_path / "AGENTS.md").write_text("# A code project\n")
    assert announce(tmp_path, env, tmp_path / "store") is None
    configure(env, {"agents": {"defaults": {"workspace": str(tmp_path)}}})
    assert announce(tmp_path, env, tmp_path / "store")


@pytest.mark.parametrize(
    "roster",
    [
        {"entries": {"Work": {"workspace": "~/w/work"}, "home": {"default": True}, "lab": {}}},
        {"list": [{"id": "home"}, {"id": "Work", "workspace": "~/w/work"}, {"id": "lab"}]},
    ],
)
def test_a_command_belongs_to_the_nearest_workspace(env, roster):
    configure(env, {"agents": roster | {"defaults": {"workspace": "~/w"}}})
    places = ("w/work/memory", "w/lab", "w", "elsewhere")
    found = [agent_for(Path(env["HOME"], place), env) for place in places]
    assert found == ["work", "lab", "home", "home"]
    assert agent_for(Path(env["HOME"], "w"), env | {"KEEP_AGENT": "work"}) == "work"
