import pytest

from live import Live


@pytest.fixture
def live(arena):
    contest = Live(arena)
    yield contest
    contest.stop()
    contest.http.close()
    assert "Traceback" not in contest.log
