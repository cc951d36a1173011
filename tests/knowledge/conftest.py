import json
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import pytest
from fake_models import FakeModels

from keep.memory import Memory
from keep.memory.engine import Engine


@pytest.fixture
def log(keeper, tmp_path):
    """Writes the daily log of so many days ago, or a file of this name, and indexes it."""

    def log(day, text):
        name = day if isinstance(day, str) else f"{date.today() - timedelta(day)}.md"
        path = tmp_path / "memory" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        keeper.put_files(path.parent)
        return keeper.get(str(path))

    return log


@pytest.fixture
def fake():
    with FakeModels() as fake:
        yield fake


@pytest.fixture
def engine(env, request):
    """With a scripted language model, for a test that asks for `fake`."""
    more = request.getfixturevalue("fake").env() if "fake" in request.fixturenames else {}
    with closing(Engine(Path(env["KEEP_STORE_PATH"]), env | more)) as engine:
        yield engine


@pytest.fixture
def memory(engine):
    return Memory(engine)


@pytest.fixture
def answer(engine, memory):
    """Answers the next request with the changes that a function makes of it."""

    def answer(changes=lambda prompt: [], digest=lambda prompt: []):
        engine.jobs.drain()
        prompt = memory.facts.request()
        report = memory.facts.answer(
            json.dumps({"changes": changes(prompt), "digest": digest(prompt)})
        )
        engine.jobs.drain()
        return report

    return answer
