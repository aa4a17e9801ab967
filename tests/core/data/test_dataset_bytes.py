import struct
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gatelearn import Dataset, InputError, LimitError, load
from gatelearn_core.data.dataset_bytes import CHUNK_BYTES, decode, encode

DATASETS = [
    load("and"),
    load("all:2"),
    Dataset([[0, 200], [3, 1], [7, 7]], ["a", "b", "c"], cares=[1, 0, 1], features=["p", "q"]),
    Dataset(np.array([[0.1], [-2]], np.float32), [False, True]),
    load({"size": [1.5, None, 4], "hue": ["red", "blue", None], "y": [2, 4, 6]}, missing="mean"),
]


def whole(dataset):
    return b"".join(encode(dataset))


@given(st.sampled_from(DATASETS), st.integers(1, 50))
def test_a_dataset_survives_any_cutting(dataset, size):
    data = whole(dataset)
    back = decode(data[start : start + size] for start in range(0, len(data), size))
    assert back.schema == dataset.schema and back.inputs.dtype == dataset.inputs.dtype
    for part in ("inputs", "targets", "cares", "filled"):
        assert np.array_equal(getattr(back, part), getattr(dataset, part))
    assert whole(back) == data


def test_the_name_is_no_part_of_the_bytes():
    assert list(encode(load("and"))) == [whole(load([0, 0, 0, 1]))]


def test_large_data_comes_in_bounded_chunks_and_bits_are_packed():
    inputs = np.random.default_rng(0).normal(size=(150_001, 9))
    chunks = list(encode(Dataset(inputs, inputs[:, 0] > 0)))
    assert len(chunks) > 1 and max(map(len, chunks)) <= CHUNK_BYTES
    assert np.array_equal(decode(chunks).inputs, inputs)
    bits = whole(Dataset(inputs > 0, inputs[:, 0] > 0))
    assert len(bits) < inputs.size / 7
    assert np.array_equal(decode([bits]).inputs, inputs > 0)


def test_a_header_that_claims_too_much_is_refused_before_the_rows():
    data = bytearray(whole(load("and")))
    data[8:16] = struct.pack("<Q", 10**9)
    with pytest.raises(LimitError):
        decode([bytes(data)])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data[:-1], "ends early"),
        (lambda data: data + b"x", "past its end"),
        (lambda data: data[:4] + b"\x09" + data[5:], "format 9"),
        (lambda data: data.replace(np.float32(-2).tobytes(), np.float32("nan").tobytes()), "nan"),
        (lambda data: data.replace(b'"output_count":1', b'"output_count":2'), "disagree"),
    ],
)
def test_damage_is_named(change, message):
    with pytest.raises(InputError, match=message):
        decode([change(whole(DATASETS[3]))])


@settings(max_examples=300)
@given(st.sampled_from(DATASETS), st.integers(0, 999), st.binary(min_size=1, max_size=2))
def test_changed_bytes_give_a_sound_dataset_or_a_clear_error(dataset, place, noise):
    data = whole(dataset)
    place %= len(data)
    with suppress(InputError):
        back = decode([data[:place], noise, data[place + len(noise) :]])
        assert back.inputs.shape[1] == len(back.features) and np.isfinite(back.inputs).all()
        assert back.targets.shape[1] == len(back.outputs)
