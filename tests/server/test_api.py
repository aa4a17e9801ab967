import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

import gatelearn

FLOWERS = b"id,size,colour,kind\n1,1.5,red,rose\n2,1.7,red,rose\n3,4,blue,iris\n4,4.4,blue,iris\n"


def submitted(api, route="jobs", **request):
    response = api.post(f"/v1/{route}?wait=60", **request)
    assert (response.status_code, response.json().get("state")) == (201, "done"), response.text
    assert response.headers["location"] == f"/v1/jobs/{response.json()['id']}"
    return response.headers["location"]


def every(api, path, name):
    found = []
    while path:
        page = api.get(path).json()
        found, path = found + page[name], page["next"]
    return found


def test_a_reference_trains_to_the_bits_of_fit(api):
    job = submitted(api, content='{"dataset": "and", "seed": 1}')  # with no content type
    (run,), expected = api.get(f"{job}/runs").json()["runs"], gatelearn.fit("and", seed=1).runs[0]
    assert (run["weights"], run["bias"]) == (expected.weights.tolist(), expected.bias)
    (history,) = api.get(f"{job}/histories").json()["histories"]
    assert history["errors"] == expected.history.errors.tolist()
    assert history["weights"] == expected.history.weights.tolist()
    assert api.get(f"{job}/accuracy").json() == {"accuracy": 1, "holdout_accuracy": None}


def test_inline_rows_are_answered_in_their_own_labels(api):
    rows = {"inputs": [[1, "a"], [2, "a"], [8, "b"]], "labels": ["low", "low", "high"]}
    job = submitted(api, json={"dataset": rows | {"features": ["n", "w"], "name": "mine"}})
    assert api.get(job).json()["dataset"] == "mine"
    for new in ([[9, "b"], [0, "a"]], [{"w": "b", "n": 9}, {"w": "a", "n": 0}]):
        answer = api.post(f"{job}/predict", json={"rows": new})
        assert answer.json() == {"predictions": ["high", "low"]}


def test_a_file_takes_load_options_and_settings_as_fields(api):
    file = {"file": ("flowers.csv", FLOWERS)}
    fields = {"ignore": ["id", "colour"], "positive": "iris", "seed": "0..2", "ignore_case": "true"}
    job = submitted(api, files=file, data=fields)
    model = gatelearn.Model.from_json(api.get(f"{job}/model").content)
    assert (model.features, model.outputs, api.get(job).json()["runs"]) == (["size"], ["iris"], 3)
    predictions = api.post(f"{job}/predict", files=file).json()["predictions"]
    assert predictions == ["rose", "rose", "iris", "iris"]
    assert api.post(f"{job}/score", files=file).json() == {"accuracy": 1}
    for found in api.post(f"{job}/evaluate", files=file), api.get(f"{job}/evaluation?run=1"):
        assert found.json()["confusion"] == [[2, 0], [0, 2]]
    assert api.post(f"{job}/probabilities", files=file).json() == {
        "columns": ["rose", "iris"],
        "probabilities": model.probabilities([[1.5], [1.7], [4], [4.4]]).tolist(),
    }
    again = submitted(api, "analyses", json={"dataset_of": api.get(job).json()["id"]})
    assert api.get(f"{again}/verdicts").json()["verdicts"][0]["output"] == "iris"


def test_pages_give_every_run_job_and_verdict_once(api):
    sweep = submitted(api, json={"dataset": "or", "seed": "0..24", "learning_rate": [0.1, 1]})
    assert [run["run"] for run in every(api, f"{sweep}/runs?limit=7", "runs")] == list(range(50))
    groups = api.get(f"{sweep}/summary?by=learning_rate").json()["groups"]
    assert [(each["learning_rate"], each["runs"]) for each in groups] == [(0.1, 25), (1, 25)]
    assert len(api.get(f"{sweep}/runs.csv").text.splitlines()) == 51

    proofs = submitted(api, "analyses", json={"dataset": "all:2"})
    verdicts = every(api, f"{proofs}/verdicts?limit=5&explain=true", "verdicts")
    assert [each["position"] for each in verdicts if not each["separable"]] == [6, 9]
    assert "(0,1) + (1,0) = (0,0) + (1,1)" in verdicts[6]["explanation"]
    assert "endmodule" in api.get(f"{proofs}/verilog").text

    done = "/v1/jobs?state=done&limit="
    assert every(api, f"{done}1", "jobs") == api.get(f"{done}1000").json()["jobs"]


def test_more_waiters_than_threads_all_hear_of_the_end(api, client):
    job = client.submit("majority:15", epochs=10**9, activation="linear")
    path = f"/v1/jobs/{job.id}"
    assert api.get(f"{path}?wait=0.05").json()["state"] in ("queued", "running")
    with ThreadPoolExecutor(60) as pool:
        waits = [pool.submit(api.get, f"{path}?wait=60") for _ in range(60)]
        assert api.get(f"{path}?wait=0.5").is_success and not any(each.done() for each in waits)
        job.cancel()
        assert {each.result(timeout=30).json()["state"] for each in waits} == {"cancelled"}


@pytest.mark.parametrize(
    ("body", "field", "words"),
    [
        ({"dataset": "xorr"}, "dataset", "did you mean 'xor'"),
        ({"dataset": "and:64"}, "dataset", "GATELEARN_MAX_ARITY"),
        ({"dataset": 5}, "dataset", "give a reference"),
        ({"seed": 1}, "dataset", "needs one dataset"),
        ({"dataset": "and", "epoch": 5}, "epoch", "did you mean 'epochs'"),
        ({"dataset": "and", "self": 5}, "self", "unknown setting"),
        ({"dataset": "and", "learning_rate": -1}, "learning_rate", "positive finite"),
        ({"dataset": "and", "key": ""}, "key", "printable text"),
        ({"dataset": {"inputs": [[0, 1], [1]], "labels": [0, 1]}}, "dataset", "equally long"),
        ({"dataset": {"inputs": [[0], [1]]}}, "labels", "required"),
        ([1], "body", "send a JSON object"),
    ],
)
def test_bad_input_names_its_field_and_stores_nothing(api, body, field, words):
    newest = api.get("/v1/jobs?limit=1").json()["jobs"]
    response = api.post("/v1/jobs", json=body)
    error = response.json()["error"]
    assert (response.status_code, error["field"]) == (422, field)
    assert words in error["message"] and "\n" not in error["message"]
    assert api.get("/v1/jobs?limit=1").json()["jobs"] == newest


@pytest.mark.parametrize(
    ("path", "status", "field"),
    [
        ("/v1/jobs/999999", 404, "id"),
        (f"/v1/jobs/{10**30}/runs", 404, "id"),
        ("/v1/jobs?state=don", 422, "state"),
        ("/v1/jobs?limit=1001", 422, "limit"),
        ("/v1/jobs/1?wait=nan", 422, "wait"),
        ("/v1/jobs/1/histories?last_run=10000", 422, "last_run"),
        ("/v1/nothing", 404, None),
    ],
)
def test_a_bad_address_names_its_field(api, path, status, field):
    response = api.get(path)
    assert (response.status_code, response.json()["error"]["field"]) == (status, field)


def test_no_text_in_a_request_is_opened_as_a_path_or_url(api, server, tmp_path):
    (path := tmp_path / "flowers.csv").write_bytes(FLOWERS)
    job = submitted(api, files={"file": ("flowers.csv", FLOWERS)})
    for text in (str(path), path.as_uri(), f"{server.url}/healthz"):
        message = api.post("/v1/jobs", json={"dataset": text}).json()["error"]["message"]
        assert "opens no path or URL" in message
        for response in (
            api.post("/v1/jobs", json={"dataset": {"inputs": text, "labels": [0, 1, 0, 1]}}),
            api.post("/v1/jobs", files={"file": (None, text)}),
            api.post("/v1/jobs", files={"file": (text, b"")}),
            api.post(f"{job}/predict", json={"rows": text}),
            api.post(f"{job}/score", files={"rows": (None, text)}),
        ):
            assert response.status_code == 422, response.text


def test_a_body_past_its_limit_is_refused_with_or_without_a_length(api):
    for request, variable in (
        ({"content": b" " * 100_001}, "GATELEARN_MAX_JSON_BYTES"),
        ({"content": iter([b" " * 60_000] * 2)}, "GATELEARN_MAX_JSON_BYTES"),
        ({"files": {"file": ("big.csv", b"0" * 2_000_001)}}, "GATELEARN_MAX_UPLOAD_BYTES"),
    ):
        response = api.post("/v1/jobs", **request)
        assert response.status_code == 413 and variable in response.json()["error"]["message"]


def test_what_would_unpack_past_the_limit_is_not_unpacked(api):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("xl/worksheets/sheet1.xml", bytes(31_000_000))
    error = api.post("/v1/jobs", files={"file": ("a.xlsx", packed.getvalue())}).json()["error"]
    assert error["type"] == "LimitError" and "GATELEARN_MAX_DATASET_BYTES" in error["message"]
    assert (
        api.post("/v1/jobs", content="{}", headers={"Content-Encoding": "gzip"}).status_code == 415
    )


def test_plugins_are_listed_with_their_usage(api):
    usages = [plugin["usage"] for plugin in api.get("/v1/plugins").json()["plugins"]]
    assert {"step", "at-least:K,INPUTS"} <= set(usages)


def test_a_misspelt_filter_is_refused_rather_than_ignored(api):
    answer = api.get("/v1/jobs", params={"status": "failed"})
    assert answer.status_code == 422
    assert "did you mean 'state'" in answer.json()["error"]["message"]


def test_outputs_are_picked_from_a_file_a_reference_or_a_job(api, client):
    def picked(**request):
        dataset = client.job(submitted(api, "analyses", **request).rpartition("/")[2]).dataset
        return dataset.features, dataset.outputs

    wide = f".i 30\n.o 2\n1{'-' * 29} 10\n{'-' * 28}11 01\n"
    assert picked(files={"file": wide}, data={"outputs": "1"}) == (["x28", "x29"], ["y1"])
    whole = submitted(api, "analyses", json={"dataset": "all:2"}).rpartition("/")[2]
    for source in ({"dataset": "all:2"}, {"dataset_of": int(whole)}):
        assert picked(json=source | {"outputs": ["0xc"]}) == (["x1"], ["0xc"])


def test_the_options_of_reading_reach_training_and_later_rows(api, client):
    table = "id,n,area,y\n1,1,NA,p\n2,90,EU,q\n3,2,EU,p\n4,91,NA,q\n"
    options = {"missing_words": "[]", "keep_columns": "id"}
    job = submitted(api, "analyses", files={"file": table}, data=options)
    assert client.job(job.rpartition("/")[2]).dataset.features == ["id", "n", "area=NA"]
    rows = {"inputs": [[1, "NA"], [90, "EU"], [2, "EU"], [91, "NA"]], "labels": [0, 1, 0, 1]}
    job = submitted(api, "analyses", json={"dataset": rows | {"missing_words": []}})
    for request in (
        {"json": {"rows": [[95, "AS"]], "unknown": "ignore"}},
        {"files": {"file": "95,AS\n"}, "data": {"unknown": "ignore", "header": "false"}},
    ):
        assert api.post(f"{job}/predict", **request).json() == {"predictions": [1]}
    refusal = api.post(f"{job}/predict", json={"rows": [[-99, "NA"]], "missing_words": ["-99"]})
    assert "is missing" in refusal.text

    job = submitted(api, "analyses", json={"dataset": "expr:~a & b & ~c"})
    for base in (0, 1):
        answer = api.post(f"{job}/predict", files={"file": "0 1:1\n"}, data={"index_base": base})
        assert answer.json() == {"predictions": [1 - base]}


def test_a_proof_is_about_the_numbers_and_lines_that_were_sent(api):
    for number in (2**53 + 1, 10**30 + 1):
        body = f'{{"dataset": {{"inputs": [[{number}], [0.5]], "labels": [0, 1]}}}}'
        assert "a float cannot hold" in api.post("/v1/analyses", content=body).text
    upload = {"files": {"file": "n,y\n?,0\n1,0\n1,1\n"}, "data": {"missing": "drop"}}
    job = submitted(api, "analyses", **upload)
    (verdict,) = api.get(f"{job}/verdicts?explain=true").json()["verdicts"]
    assert verdict["witness_lines"] == {"0": 3, "1": 4}
