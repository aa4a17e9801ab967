import random

import numpy as np
import pytest
from flint import fmpz_mat
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gatelearn_core.proofs.solving import linear
from gatelearn_core.proofs.solving.hull import nearest_point


@given(arrays(int, (7, 3), elements=st.integers(-4, 4), fill=st.nothing()), st.integers(1, 7))
def test_the_search_ends_at_the_origin_or_beside_it_from_any_start(points, count):
    mixture, nearest = nearest_point(points.tolist(), list(range(count)), lambda: None)
    assert min(mixture.values()) > 0
    assert sum(points[at] * times for at, times in mixture.items()).tolist() == nearest
    assert not any(nearest) or (points @ np.array(nearest) > 0).all()


@pytest.mark.parametrize(("size", "bits"), [(1, 5), (6, 3), (12, 200)])
def test_a_long_solve_in_steps_gives_what_flint_gives(monkeypatch, size, bits):
    draw = random.Random(size).getrandbits
    points = fmpz_mat(size, size + 1, [draw(bits) - draw(bits) for _ in range(size * (size + 1))])
    gram, polls = points * points.transpose(), []
    direct = linear.solve_for_ones(gram, lambda: None)
    monkeypatch.setattr(linear, "_QUICK", 0)
    assert linear.solve_for_ones(gram, lambda: polls.append(1)) == direct
    assert len(polls) > size
