import itertools

import numpy as np
import pytest

from gatelearn import InputError, LimitError, fit, load
from gatelearn_core.training.settings import Settings


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        *[
            ({"learning_rate": rate}, "learning_rate is .*positive finite number")
            for rate in (0, -1, float("nan"), float("inf"), "fast", True, [0.1, 0], 10**400)
        ],
        ({"learning_rat": 1}, "unknown setting 'learning_rat'; did you mean 'learning_rate'"),
        ({"activation": "sigmod"}, "unknown activation 'sigmod'; did you mean 'sigmoid'"),
        ({"target": "y"}, "an option of load"),
        ({"activation": abs}, "name of an installed activation"),
        *[({"epochs": epochs}, "epochs is .*whole") for epochs in (0, 1.5, True, 2**63, "1__")],
        *[
            ({"seed": seed}, "seed is .*whole")
            for seed in (-1, 2**63, 0.5, "a..b", 10**5000, [[1]])
        ],
        ({"seed": []}, "at least one"),
        ({"seed": range(0)}, "at least one"),
        ({"seed": "9..1"}, "smaller seed first"),
        ({"weights": [1, 2, 3]}, "3 number.*2 input"),
        ({"weights": [1, float("nan")]}, "finite"),
        ({"bias": float("inf")}, "finite"),
        ({"holdout_seed": range(5)}, "one whole number .* train once for each"),
        ({"weights": [[1.0, 2.0]]}, "one flat list"),
        ({"weights": np.ones((2, 2))}, "one flat list"),
        ({"margin": -1}, "margin is -1; .* from 0"),
        ({"class_weight": "even"}, '"balanced"'),
        ({"class_weight": {2: 1}}, "no label of the dataset"),
        ({"class_weight": {0: 0, 1: 0}}, "0 for every class"),
        ({"start": "model.json"}, "Model.load"),
        ({"exact": True}, "exact"),
        ({"keep": "first"}, "'best' or 'last'"),
        ({"holdout": 1}, "less than 1"),
        ({"holdout": float("nan")}, "holdout is nan"),
        ({"holdout": 0.01}, "leaves none to score"),
        ({"shuffle": "perhaps"}, "shuffle is 'perhaps'"),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_a_bad_setting_is_refused_in_one_line(settings, message):
    with pytest.raises(InputError, match=message) as raised:
        fit("and", **settings)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    "settings",
    [
        {"seed": range(10**18)},
        {"seed": range(0, 10**18, 2)},
        {"seed": "0..1,5..999999999999"},
        {"seed": itertools.count()},
        {"seed": range(1001), "learning_rate": np.linspace(0.1, 1, 1000)},
    ],
)
def test_too_many_runs_are_refused_before_they_are_listed(settings):
    with pytest.raises(LimitError, match="GATELEARN_MAX_RUNS"):
        fit("and", **settings)


def test_numpy_values_and_text_mean_what_plain_ones_do():
    plain = Settings(seed=[1, 2, 3], learning_rate=[0.5, 2], epochs=7, shuffle=True, bias=1)
    assert plain == Settings(
        seed=np.arange(1, 4),
        learning_rate=np.array([0.5, 2], "float32"),
        epochs=np.int8(7),
        shuffle=np.True_,
        bias=np.array(1.0),
    )
    assert plain == Settings(
        seed="1..2,3", learning_rate="0.5, 2", epochs="7", shuffle="true", bias="1"
    )
    assert Settings(seed=np.uint64(2**63 - 1)).seed == (2**63 - 1,)
    assert Settings(epochs="1e6") == Settings(epochs=1e6) == Settings(epochs=1_000_000)


@pytest.mark.parametrize("seed", [5, [7, 1], range(10**6), range(2**63 - 3, 2**63)])
def test_settings_survive_json(seed):
    settings = Settings(seed=seed, weights=[0.1, 1 / 3], learning_rate=1e-300)
    assert Settings.model_validate_json(settings.model_dump_json()) == settings
    assert len(settings.model_dump_json()) < 400


def test_the_largest_seeds_train():
    assert [run.seed for run in fit("and", seed=range(2**63 - 2, 2**63)).runs] == [
        2**63 - 2,
        2**63 - 1,
    ]


def test_limits_are_configurable(set_limit):
    set_limit("max_arity", 3)
    assert len(load("and:3").inputs) == 8
    with pytest.raises(LimitError, match="4 inputs .* limit of 3.*GATELEARN_MAX_ARITY"):
        load("and:4")
    set_limit("max_arity", "many")
    with pytest.raises(InputError, match="GATELEARN_MAX_ARITY"):
        load("and")


def test_the_history_limit_counts_the_epochs_really_trained(set_limit):
    set_limit("max_history_epochs", 500)
    assert fit("and", epochs=10**12).runs[0].outcome == "converged"
    with pytest.raises(LimitError, match="GATELEARN_MAX_HISTORY_EPOCHS"):
        fit("xor", epochs=10**12)
