"""A store's providers are chosen once, so that a key which appears later sends nothing away."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from keep.config import load_settings, save_settings
from keep.providers.detect import NO_PROVIDER, detect, what_leaves
from keep.store import notes
from keep.store.database import Database


def pin_providers(store: Path, env: Mapping[str, str], *, may_detect: bool = True) -> list[str]:
    """Call before a write. The first time, it gives what will leave the machine, to be shown."""
    settings = load_settings(store, env)
    open_roles = [role for role in NO_PROVIDER if not getattr(settings, role)]
    if not open_roles:
        return []
    with closing(Database(store)) as db, db.write():
        if load_settings(store, env) != settings:
            return []  # another caller was first
        is_new = not notes.agents(db)
        found = detect(env) if may_detect and is_new and not settings.local_only else NO_PROVIDER
        save_settings(store, {role: value for role, value in found.items() if role in open_roles})
    return what_leaves(load_settings(store, env))
