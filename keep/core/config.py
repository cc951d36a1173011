"""Settings: the environment, then the plugin's config, then the store's file, then defaults."""

import os
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import lru_cache, reduce
from pathlib import Path
from typing import Any

import pyjson5

from keep.core.errors import BadInput
from keep.core.text import read_text

SETTINGS_FILE = "settings.toml"
MAX_INCLUDE_DEPTH = 10
Check = Callable[[Any], Any]


def _switch(value: Any) -> bool:
    word = str(value).lower()
    if word not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise ValueError("true or false")
    return word in ("1", "true", "yes", "on")


def _number(low: float, high: float, kind: type = int) -> Check:
    def check(value: Any) -> Any:
        shape = r"\d+(\.0+)?" if kind is int else r"\d*\.?\d+"  # to JSON, 4000.0 is whole
        if not (re.fullmatch(shape, str(value)) and low <= float(value) <= high):
            raise ValueError(f"a {'whole ' if kind is int else ''}number from {low:,} to {high:,}")
        return kind(float(value))

    return check


def _one_of(*choices: str) -> Check:
    def check(value: Any) -> str:
        if str(value).lower() not in choices:
            raise ValueError(" or ".join(choices))
        return str(value).lower()

    return check


def _url(value: Any) -> str:
    if not re.fullmatch(r"(https?://\S+)?", str(value)):
        raise ValueError("an address that starts with http:// or https://")
    return str(value).rstrip("/")


def _setting(default: Any, check: Check, about: str) -> Any:
    return field(default=default, metadata={"check": check, "about": about})


@dataclass(frozen=True)
class Learning:
    """The `learning` table. Its keys are in camelCase, as in the plugin's config."""

    enabled: bool = _setting(True, _switch, "Record what each part of the prompt was worth.")
    phase: str = _setting("passive", _one_of("passive", "active"), "`active` narrows the prompt.")
    strategy: str = _setting("thompson", _one_of("thompson"), "How parts are chosen.")
    token_budget: int = _setting(8000, _number(1, 10**7), "Tokens for tools, skills and files.")
    baseline_rate: float = _setting(0.1, _number(0, 1, float), "Share of full-prompt sessions.")
    min_pulls: int = _setting(5, _number(0, 10**6), "A part tried less often always stays.")
    decay_half_life_days: float = _setting(
        0.0, _number(0, 36500, float), "Days for old evidence to halve. 0 is off."
    )


@dataclass(frozen=True)
class Settings:
    store: Path
    embedder: str = _setting(
        "", str, "`local` or `PROVIDER:MODEL[@URL]`. It is saved at first use."
    )
    embed_batch: int = _setting(
        0,
        _number(0, 2048),
        "How many texts are embedded in one call. 0 takes the provider's limit.",
    )
    llm: str = _setting("", str, "`none`, `openclaw[:MODEL]` or `PROVIDER:MODEL[@URL]`.")
    consolidate: bool = _setting(False, _switch, "Let the language model keep knowledge true.")
    quiet_minutes: float = _setting(
        10.0, _number(0, 50, float), "A session is consolidated after this long a pause."
    )
    daily_tokens: int = _setting(
        2_000_000, _number(0, 10**12), "The most tokens that remote models may use in a day."
    )
    local_only: bool = _setting(False, _switch, "Look for no model provider, and call none.")
    index: str = _setting("auto", _one_of("auto", "exact", "chroma"), "How vectors are searched.")
    chroma_url: str = _setting("", _url, "A Chroma server to use in place of the embedded one.")
    block_tokens: int = _setting(2600, _number(100, 100_000), "The most tokens in a block.")
    capture: bool = _setting(True, _switch, "Store the messages of each turn.")
    turn_log_days: int = _setting(90, _number(1, 36500), "How many days turns and events are kept.")
    idle_minutes: float = _setting(
        30.0, _number(0, 10**6, float), "The daemon exits after this many idle minutes."
    )
    learning: Learning = field(default_factory=Learning)
    env: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """The caller's environment. Keys are looked up here, and never stored."""


def home_dir(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or Path.home())


def expand(path: str | os.PathLike[str], env: Mapping[str, str]) -> Path:
    """Expand `~` by the caller's home, which need not be this process's."""
    first, _, rest = os.fspath(path).partition("/")
    return home_dir(env) / rest if first == "~" else Path(path)


def store_dir(env: Mapping[str, str], cwd: Path) -> Path:
    return cwd / expand(env.get("KEEP_STORE_PATH") or "~/.keep", env)


def host_dir(env: Mapping[str, str]) -> Path:
    """OpenClaw's state folder."""
    if state := env.get("OPENCLAW_STATE_DIR"):
        return expand(state, env)
    home = expand(env.get("OPENCLAW_HOME") or "~", env)
    profile = env.get("OPENCLAW_PROFILE", "").strip()
    own = home / f".openclaw-{profile}"  # which the host makes only when run with `--profile`
    return own if profile and own.is_dir() else home / ".openclaw"


def host_config_path(env: Mapping[str, str]) -> Path:
    named = env.get("OPENCLAW_CONFIG_PATH")
    return expand(named, env) if named else host_dir(env) / "openclaw.json"


def host_config(env: Mapping[str, str]) -> dict[str, Any]:
    """`openclaw.json` as the host reads it, or nothing where OpenClaw is not set up."""
    path = host_config_path(env)
    return _as_table(_resolved(_read(path, pyjson5.decode), env, (path,)), path)


def _resolved(value: Any, env: Mapping[str, str], files: tuple[Path, ...]) -> Any:
    """With each `${VARIABLE}` and `$include` filled in. `files` led here, the last directly."""
    if isinstance(value, str) and "${" in value:
        return re.sub(r"(?<!\$)\$\{([A-Z_][A-Z0-9_]*)\}", lambda v: env.get(v[1]) or v[0], value)
    if isinstance(value, list):
        return [_resolved(item, env, files) for item in value]
    if not isinstance(value, dict):
        return value
    own = {key: _resolved(item, env, files) for key, item in value.items() if key != "$include"}
    names = value.get("$include") or []
    layers = []
    for name in names if isinstance(names, list) else [names]:
        path = files[-1].parent / str(name)
        if len(files) > MAX_INCLUDE_DEPTH or not path.is_file():
            raise BadInput(f"{files[-1]} includes {path}, which is missing or loops. Correct it.")
        layers.append(_resolved(_read(path, pyjson5.decode), env, (*files, path)))
    return reduce(_merged, [*layers, own] if own or not layers else layers)


def _merged(under: Any, over: Any) -> Any:
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {key: _merged(under.get(key), item) for key, item in over.items()}
    return under + over if isinstance(under, list) and isinstance(over, list) else over


def dig(table: Any, *keys: str) -> Any:
    """The value under a path of keys, or None."""
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def load_settings(store: Path, env: Mapping[str, str]) -> Settings:
    from_file = _read_table(store / SETTINGS_FILE, tomllib.loads)
    from_plugin = dig(host_config(env), "plugins", "entries", "keep", "config") or {}
    from_env = {name: env.get(f"KEEP_{name.upper()}") or None for name in known(Settings)}
    values: dict[str, Any] = {}
    learning: dict[str, Any] = {}
    for origin, table in (
        (str(store / SETTINGS_FILE), from_file),
        ("keep's config in openclaw.json", _without(from_plugin, *PLUGIN_ONLY)),
        ("the environment", from_env),
    ):
        values |= _checked(Settings, _without(table, "learning"), origin)
        learning |= _checked(Learning, table.get("learning", {}), f"`learning` in {origin}")
    return Settings(store, **values, learning=Learning(**learning), env=env)


PLUGIN_ONLY = ("command", "store", "timeoutMs")
"""Keys of the plugin's config that tell the plugin how to run keep."""


def saved_names(store: Path) -> set[str]:
    """The settings that the store's file has."""
    return set(_read_table(store / SETTINGS_FILE, tomllib.loads))


def save_settings(store: Path, changes: Mapping[str, str]) -> None:
    """Change the store's file, keeping the user's comments. `learning.phase` names a nested key."""
    import tomlkit

    path = store / SETTINGS_FILE
    _read_table(path, tomllib.loads)  # names the line of a file that does not parse
    document = tomlkit.parse(read_text(path) if path.exists() else "")
    for key, value in changes.items():
        nested = key.startswith("learning.")
        table = document.setdefault("learning", {}) if nested else document
        change = {key.removeprefix("learning."): value}
        table.update(_checked(Learning if nested else Settings, change, "the command"))
    store.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(path, tomlkit.dumps(document))


def write_atomically(path: Path, text: str | Iterable[str]) -> None:
    """Replace a file whole or not at all, readable by its owner alone."""
    import tempfile

    path = path.resolve()  # a link to it stays a link
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".draft-") as folder:
        draft = Path(folder) / path.name
        draft.touch(mode=0o600)
        with draft.open("w", encoding="utf-8") as file:
            file.writelines([text] if isinstance(text, str) else text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def known(group: type) -> dict[str, Mapping[str, Any]]:
    """The settings of a group by name, each with its `check` and what it is `about`."""
    return {item.name: item.metadata for item in fields(group) if item.metadata}


def _without(table: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in table.items() if key not in keys}


def _checked(group: type, table: Any, origin: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise BadInput(f"{origin} must be a table of settings, not {table!r}.")
    settings = known(group)
    names = {name.replace("_", ""): name for name in settings}
    values = {}
    for key, value in table.items():
        name = names.get(re.sub("[_-]", "", key).lower())
        if name is None:
            raise BadInput(f"Unknown setting {key!r} in {origin}. Use: {', '.join(settings)}.")
        if value is None:
            continue
        try:
            values[name] = settings[name]["check"](value)
        except ValueError as wanted:
            raise BadInput(f"{key} is {value!r} in {origin}. Make it {wanted}.") from None
    return values


def _read_table(path: Path, parse: Callable[[str], Any]) -> dict[str, Any]:
    return _as_table(_read(path, parse), path)


def _as_table(value: Any, path: Path) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadInput(f"{path} must hold an object. Correct it.")
    return value


def _read(path: Path, parse: Callable[[str], Any]) -> Any:
    try:
        stat = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return {}
    return _parsed(path, parse, (stat.st_ino, stat.st_ctime_ns, stat.st_size))


@lru_cache(maxsize=8)
def _parsed(path: Path, parse: Callable[[str], Any], _stamp: object) -> Any:
    try:
        return parse(read_text(path))
    except (tomllib.TOMLDecodeError, pyjson5.Json5Exception, RecursionError) as error:
        raise BadInput(f"{path} does not parse: {error.args[0]}. Correct it.") from error
