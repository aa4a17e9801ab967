"""Nearly valid requests, which get further than those that a schema alone suggests."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gatelearn
from gatelearn.protocol import ENCODED
from gatelearn.server.api.bodies import reader_options
from gatelearn_core.data import dataset_bytes
from gatelearn_core.reading.files import CODING_OPTIONS

TABLE = b"a,b,y\n1,u,p\n2,v,q\n3,u,q\n"
WORDS = st.sampled_from(
    ["", "a", "b", "0", "-1", "true", "nan", "1e999", "\0", ",", "utf-16", "hex"]
)
NUMBERS = st.sampled_from([0, 1, 1, 2, -1, 0.5, 2**63, 10**30, 1.7e308, -1.7e308, 5e-324])
CELLS = st.one_of(NUMBERS, WORDS, st.booleans(), st.none())


def table_of(cells):
    return st.lists(st.lists(cells, min_size=2, max_size=2), min_size=3, max_size=3)


def answered(response):
    assert response.status_code < 500, response.text
    return response


@pytest.fixture(scope="module")
def job(api):
    return api.post("/v1/jobs?wait=60", files={"file": ("t.csv", TABLE)}).headers["location"]


@given(
    dataset=st.fixed_dictionaries(
        {
            "inputs": table_of(NUMBERS) | table_of(CELLS),
            "labels": st.just([0, 1, 0]) | st.lists(CELLS, max_size=3) | table_of(NUMBERS),
        },
        optional={
            "cares": st.just([1, 0, 1]) | table_of(NUMBERS),
            "features": st.lists(WORDS, min_size=2, max_size=2),
            "name": WORDS,
            "missing": st.just("mean"),
        },
    ),
    route=st.sampled_from(["jobs", "analyses", "syntheses"]),
)
def test_odd_rows_are_refused_or_make_a_job_whose_page_shows(api, dataset, route):
    response = answered(api.post(f"/v1/{route}?wait=60", json={"dataset": dataset}))
    if response.is_success:
        for part in ("", "/results", "/verdict"):
            assert api.get(f"/jobs/{response.json()['id']}{part}").status_code == 200


@given(
    st.dictionaries(
        st.sampled_from(sorted({*reader_options(), *CODING_OPTIONS})), WORDS, max_size=2
    )
)
def test_odd_load_options_are_no_server_error(api, job, options):
    for path in ("/v1/jobs", f"{job}/predict"):
        answered(api.post(path, files={"file": ("t.csv", TABLE)}, data=options))


@given(
    st.lists(st.lists(CELLS, max_size=3), max_size=3)
    | st.lists(st.dictionaries(st.sampled_from("aby"), CELLS), max_size=3)
)
def test_odd_rows_to_predict_are_no_server_error(api, job, rows):
    for route in ("predict", "score"):
        answered(api.post(f"{job}/{route}", json={"rows": rows}))


@given(st.data())
def test_a_damaged_encoded_dataset_is_no_server_error(api, data):
    body = bytearray(b"{}\n" + b"".join(dataset_bytes.encode(gatelearn.load("mux"))))
    body[data.draw(st.integers(0, len(body) - 1))] = data.draw(st.integers(0, 255))
    answered(api.post("/v1/jobs", content=bytes(body), headers={"Content-Type": ENCODED}))
