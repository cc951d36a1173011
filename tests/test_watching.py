import shutil

from waiting import eventually


def shows(keep, *texts):
    """Well before the periodic scan would, so it must have been the file event."""
    eventually(lambda: sorted(note["text"] for note in keep.json("list", "-n", 99)) == [*texts], 20)


def test_edits_atomic_saves_bursts_and_deletions_come_out_right(keep):
    note, single = keep.write("notes/a.md", "First"), keep.write("one.md", "One")
    keep("put", "notes", "one.md", "--watch")
    keep.write("notes/.a.md.tmp", "Second").replace(note)
    keep.write("one.md.tmp", "Two").replace(single)
    shows(keep, "Second", "Two")
    for number in range(200):
        keep.write("notes/deep/b.md", f"Burst {number}")
    note.unlink()
    shows(keep, "Burst 199", "Two")
    shutil.rmtree(note.parent)
    keep.write("notes/c.md", "Anew")
    shows(keep, "Anew", "Two")
    keep.write("notes/c.md", "Again")
    shows(keep, "Again", "Two")


def test_changes_made_while_the_daemon_was_down_are_taken_up(keep):
    keep("put", keep.write("notes/a.md", "First").parent, "--watch", "-t", "topic=x")
    keep("daemon", "stop")
    keep.write("notes/a.md", "Second")
    keep.write("notes/b.md", "Third")
    shows(keep, "Second", "Third")
    assert len(keep.json("list", "-t", "topic=x")) == 2
    keep("put", "notes/", "--unwatch")
    assert keep.json("config", "watching") == []
    assert "not watched" in keep.fails("put", "notes", "--unwatch")
