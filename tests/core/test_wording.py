import pytest

from gatelearn_core.wording import percent


@pytest.mark.parametrize(
    ("share", "text"),
    [(2 / 3, "66.7%"), (0.5, "50.0%"), (1, "100%"), (0.99999, "99.9%"), (0, "0%"), (1e-9, "0.1%")],
)
def test_a_share_is_rounded_but_never_to_all_or_none(share, text):
    assert percent(share) == text
