import json

import pytest

import gatelearn
from gatelearn import Dataset, Gate, InputError, Network

XOR = gatelearn.load("xor")
BOTH = Gate("both", ("x0", "x1"), (1, 1), 2)


def network_with(weight, threshold=1):
    one = Gate("one", ("x0", "x1", "both"), (1, 1, weight), threshold)
    return Network(XOR.schema, (BOTH, one), {"y": "one"})


def test_the_check_runs_every_row_that_is_cared_for():
    assert network_with(-2).check(XOR) and not network_with(-1).check(XOR)
    assert network_with(-1).check(Dataset(XOR.inputs, XOR.targets[:, 0], cares=[1, 1, 1, 0]))


@pytest.mark.parametrize("weight", [-(2**7), -(2**15), -(2**63), -(2**70)])
def test_no_sum_overflows(weight):
    assert network_with(weight).check(XOR)


def test_the_file_gives_the_same_network(tmp_path):
    network = gatelearn.synthesize("xor:3")
    network.save(tmp_path / "network.json")
    loaded = Network.load(tmp_path / "network.json")
    assert loaded == network and loaded.predict([[1, 1, 1], [1, 0, 1]]).tolist() == [1, 0]
    with pytest.raises(InputError, match="takes only 0 and 1"):
        loaded.predict([[1, 2, 0]])


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda file: file["gates"].reverse(), "neither an input nor an earlier gate"),
        (lambda file: file["gates"][0]["weights"].pop(), "one weight for each input"),
        (lambda file: file["gates"][0].update(threshold=1.5), "threshold"),
        (lambda file: file["gates"][0].update(name="x0"), "names two signals"),
        (lambda file: file["outputs"].update(y="nothing"), "neither an input nor a gate"),
        (lambda file: file.update(lower_bound=3), "lower bound"),
        (lambda file: file.update(format="other"), "not a gatelearn network"),
    ],
)
def test_a_damaged_file_is_refused(damage, words):
    damage(file := json.loads(network_with(-2).to_json()))
    with pytest.raises(InputError, match=words):
        Network.from_json(json.dumps(file).encode())
