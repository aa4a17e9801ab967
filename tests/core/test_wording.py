import pytest

from gatelearn_core.wording import counted, percent


@pytest.mark.parametrize(
    ("share", "text"),
    [(2 / 3, "66.7%"), (0.5, "50.0%"), (1, "100%"), (0.99999, "99.9%"), (0, "0%"), (1e-9, "0.1%")],
)
def test_a_share_is_rounded_but_never_to_all_or_none(share, text):
    assert percent(share) == text


def test_a_count_has_its_plural():
    counts = counted(1, "search"), counted(2, "search"), counted(1000, "epoch")
    assert counts == ("1 search", "2 searches", "1,000 epochs")
