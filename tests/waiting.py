import time


def eventually(condition, seconds=30):
    """The condition's value, once it has one. The limit is for a hang, and measures no speed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value
