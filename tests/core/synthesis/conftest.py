import pytest


@pytest.fixture
def hurried(monkeypatch):
    """Searches go through all their stages, but with a hundredth of their steps."""
    monkeypatch.setattr("gatelearn_core.synthesis.state._MOST_STEPS", 15_000_000)
