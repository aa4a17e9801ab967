"""Networks over plain HTTP, on the dashboard and as figures."""

import pytest
from playwright.sync_api import expect

import gatelearn
from gatelearn import Dataset, Gate, Network, proofs
from tests.server.running import TOKEN


def test_a_network_and_each_export_have_a_route(api):
    job = api.post("/v1/syntheses?wait=60", json={"dataset": "xor", "max_fanin": 2})
    path, network = job.headers["location"], gatelearn.synthesize("xor", max_fanin=2)
    answer = api.get(f"{path}/network")
    assert Network.from_json(answer.content) == network
    assert (answer.json()["size"], answer.json()["fanin"]) == (3, 2)
    for route in ("verilog", "blif", "th"):
        expected = getattr(proofs, route)("xor", network, module="m")
        assert api.get(f"{path}/{route}?module=m").text == expected
    assert api.get(f"{path}/verilog?testbench=true").text == proofs.testbench("xor", network)
    predicted = api.post(f"{path}/predict", json={"rows": [[1, 0], [1, 1]]})
    assert predicted.json() == {"predictions": [1, 0]}
    refused = api.post("/v1/syntheses", json={"dataset": "xor", "max_fanin": 1})
    assert (refused.status_code, refused.json()["error"]["field"]) == (422, "max_fanin")


def test_a_verdict_leads_on_to_a_network_whose_names_stay_text(
    tab, server, client, hostile_dataset
):
    tab.goto(f"{server.url}/login#token={TOKEN}")
    tab.wait_for_url(f"{server.url}/")
    tab.goto(f"{server.url}/jobs/{client.analyze(hostile_dataset).wait().id}")
    expect(tab.locator(".verdict #figure-network")).to_contain_text("2 gates", timeout=60_000)
    tab.get_by_role("button", name="Synthesize a network").click()
    expect(tab.locator("#measures")).to_contain_text("2, minimal", timeout=60_000)
    for name in (*hostile_dataset.features, *hostile_dataset.outputs):
        expect(tab.locator("#figure-network .plot")).to_contain_text(name)
        expect(tab.locator("#gates")).to_contain_text(name)
    assert tab.evaluate("typeof hacked") == "undefined"


def chain(length):
    gates = [Gate("g0", ("x0", "x1"), (3, -4), 1)]
    gates += [Gate(f"g{at}", ("x0", f"g{at - 1}"), (at, -1), 0) for at in range(1, length)]
    return Network(gatelearn.load("xor").schema, tuple(gates), {"y": gates[-1].name})


@pytest.mark.parametrize("length", [2, 30, 150])
def test_the_figure_has_each_weight_in_a_place_of_its_own(length):
    network = chain(length)
    (drawn,) = network.plot()["network"].select_traces({"name": "weights"})
    weights = [weight for gate in network.gates[:100] for weight in gate.weights]
    assert [int(text.replace("−", "-")) for text in drawn.text] == weights
    assert len(set(zip(drawn.x, drawn.y, strict=True))) == len(weights)
    assert ("Only the first 100 gates" in network._repr_html_()) == (length > 100)


@pytest.mark.parametrize("outputs", [[0, 0], [0, 1], [1, 0]])
def test_a_constant_a_wire_and_an_inverter_have_a_figure(outputs):
    figure = gatelearn.synthesize(Dataset.from_outputs(outputs)).plot()["network"]
    assert any(text.endswith(" = y") for trace in figure.data for text in trace.text or ())
