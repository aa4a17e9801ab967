import hashlib

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gatelearn import Dataset, load
from gatelearn_core.data.dataset_bytes import decode, encode
from gatelearn_core.data.origins import Origins
from gatelearn_core.reading.loading import load_upload


def names(dataset):
    return [dataset.row_name(row) for row in range(len(dataset.inputs))]


def test_a_row_is_named_by_its_line_after_others_were_dropped():
    dataset = load_upload("a.csv", b"Title\na,y\n1,p\n?,q\n\n3,q\n4,\n5,p\n", missing="mean")
    for each in (dataset, decode(encode(dataset)), dataset.refilled(np.ones(4, bool))):
        assert names(each) == ["line 3", "line 4", "line 6", "line 8"]
        assert each.lines.tolist() == [3, 4, 6, 8]


def test_a_row_in_memory_is_named_by_its_position_before_others_were_dropped():
    dataset = Dataset([[1], [np.nan], [3]], [0, 1, 1], missing="drop")
    assert names(dataset) == names(decode(encode(dataset))) == ["row 0", "row 2"]
    assert dataset.lines is None and names(load("not")) == ["row 0", "row 1"]


@given(st.lists(st.integers(1, 6), min_size=1))
def test_any_lines_survive_as_jumps(lines):
    jumps = Origins(np.array(lines), True).jumps()
    assert Origins.from_jumps(jumps, len(lines), True).numbers.tolist() == lines


def test_plain_datasets_keep_the_hashes_of_the_first_release():
    plain = [load("and"), Dataset([[0.5], [2]], ["a", "b"]), load({"a": ["p", "q"], "y": [0, 1]})]
    digest = hashlib.sha256(b"".join(chunk for each in plain for chunk in encode(each)))
    assert digest.hexdigest()[:16] == "5cb955a4c55ccd33"
