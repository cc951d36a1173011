import pytest
from openclaw.stage import StandIn


@pytest.fixture
def stand_in(env, tmp_path):
    return StandIn(env, tmp_path / "bin")
