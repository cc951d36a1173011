"""The `keep` command: hands its arguments to the store's daemon, and prints what comes back."""

import gc
import os
import sys

from keep import __version__, channel
from keep.streams import ProcessStreams, Streams, relay

OWN_PROCESS = {"", "daemon", "doctor", "inspect", "mcp", "setup"}
"""Commands that serve, run other programs or look at the daemon from outside."""
GLOBAL_VALUES = ("-s", "--store", "--agent")


def main() -> int:
    if sys.platform == "win32":
        print("keep: Native Windows is not supported. Install keep inside WSL2.", file=sys.stderr)
        return 1
    arguments = sys.argv[1:]
    if sys.getfilesystemencoding() == "ascii":  # a bare locale, in which no accent could be read
        utf8 = {**os.environ, "PYTHONUTF8": "1"}
        os.execve(sys.executable, [sys.executable, "-P", "-m", "keep", *arguments], utf8)
    try:
        if arguments == ["relay"]:  # what keep on another machine asks ssh to run
            from keep.remote.answering import answer

            return answer(_run)
        return _run(arguments, _cwd(), dict(os.environ), ProcessStreams())
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `keep list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 141


def _run(arguments: list[str], cwd: str, env: dict[str, str], streams: Streams) -> int:
    words, named_store = _skim(arguments)
    command = words[0] if words else ""
    store = named_store or env.get("KEEP_STORE_PATH") or "~/.keep"
    store = os.path.join(cwd, os.path.expanduser(store))
    wants_help = "--help" in arguments or "-h" in arguments
    alone = env.get("KEEP_NO_DAEMON", "").lower() in ("1", "true", "yes", "on")
    if env.get("KEEP_HOST"):
        from keep.remote import routing

        if named_store:
            streams.complain(routing.TWO_STORES)
            return 1
        if not (wants_help or routing.begins_here(words, arguments)):
            return routing.forward(words, arguments, store, cwd, env, streams)
    elif not (alone or command in OWN_PROCESS or wants_help):
        request = channel.pack(__version__, cwd, streams.terminals(), arguments, env)
        for _ in range(3):  # a daemon that is on its way out accepts nothing
            if (status := _offer(store, request, env, streams)) is not None:
                return status
    from keep.doors.cli.local import run_here

    return run_here(arguments, cwd, env, streams, alone)


def _skim(arguments: list[str]) -> tuple[list[str], str]:
    """The words that are no options, and any `--store`. The real parser has the last word."""
    words, store = [], ""
    rest = iter(arguments)
    for argument in rest:
        name, equals, value = argument.partition("=")
        if argument == "--":
            break
        if name in GLOBAL_VALUES:
            value = value if equals else next(rest, "")
            store = store if name == "--agent" else value
        elif not argument.startswith("-"):
            words.append(argument)
    return words, store


def _cwd() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return "/"


def _offer(store: str, request: bytes, env: dict[str, str], streams: Streams) -> int | None:
    """The exit status. None if the daemon did not take the command, so that nothing has run."""
    try:
        connection = channel.connect_or_start(store, env)
        connection.settimeout(channel.START_SECONDS)
        channel.send(connection, channel.RUN, request)
        channel.receive(connection)
    except OSError:
        return None  # running here then either works, or says what is wrong with the store
    connection.settimeout(None)
    if (status := relay(connection, streams)) is None:
        log = os.path.join(store, channel.LOG)
        streams.complain(f"The daemon stopped midway. Try again; see {log}.")
    gc.freeze()  # or Python looks for garbage as it exits, which takes a tenth of the command
    return 1 if status is None else status
