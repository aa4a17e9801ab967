import pandas as pd
import pytest

import gatelearn
from gatelearn import PluginError, testing
from gatelearn.plugin_list import plugin_list
from gatelearn_core.plugins import registry
from tests import packages

ARGUMENTS = {
    "all": ":2",
    "at-least": ":2,3",
    "expr": ":a & ~b",
    "random-threshold": ":5,1",
    "table": ":0x8",
}
FRAME = pd.DataFrame({"a": [0.5, 1.5, 2.5, 3.5], "label": ["no", "no", "yes", "yes"]})
ARFF = "@relation r\n@attribute a real\n@attribute y {p,q}\n@data\n1,p\n2,q\n"
SAMPLES = {
    "arff": ("a.arff", lambda path: path.write_text(ARFF)),
    "blif": ("a.blif", lambda path: path.write_text(".inputs a\n.outputs f\n.names a f\n0 1\n")),
    "delimited": ("a.csv", lambda path: FRAME.to_csv(path, index=False)),
    "libsvm": ("a.libsvm", lambda path: path.write_text("1 1:0.5 2:1\n-1 2:3\n")),
    "parquet": ("a.parquet", FRAME.to_parquet),
    "pla": ("a.pla", lambda path: path.write_text(".i 2\n.o 1\n11 1\n.e\n")),
    "truth": ("a.truth", lambda path: path.write_text("1000\n")),
    "xlsx": ("a.xlsx", lambda path: FRAME.to_excel(path, index=False)),
}


def built_in(kind):
    return [
        name
        for name, (first, *_) in registry.installed(kind).items()
        if first.package == "gatelearn"
    ]


@pytest.mark.parametrize("name", built_in("activation"))
def test_a_built_in_activation_passes_the_published_checks(name):
    testing.check_activation(name)


@pytest.mark.parametrize("name", built_in("dataset"))
def test_a_built_in_dataset_passes_the_published_checks(name):
    testing.check_dataset(name + ARGUMENTS.get(name, ""))


@pytest.mark.parametrize("name", built_in("reader"))
def test_a_built_in_reader_passes_the_published_checks(name, tmp_path):
    file, write = SAMPLES[name]
    write(tmp_path / file)
    testing.check_reader(name, tmp_path / file)


def test_the_checks_catch_careless_plugins(install, tmp_path):
    source = """
    import math, random, gatelearn
    def _naive(z):
        "Overflows."
        return 1 / (1 + math.exp(-z))
    def _wide(z):
        "Leaves its bounds."
        return math.tanh(z)
    naive, wide, mute = map(gatelearn.Activation, (_naive, _wide, lambda z: z))
    def dice():
        "Unseeded."
        return gatelearn.Dataset.from_outputs([random.random() < 0.5 for _ in range(256)])
    @gatelearn.reader(".bits")
    def bits(file):
        "Trusts its input."
        return gatelearn.Dataset.from_outputs([int(chr(byte)) for byte in file.data])
    """
    install(
        "careless",
        source,
        activations=["naive", "wide", "mute"],
        datasets=["dice"],
        readers=["bits"],
    )
    (tmp_path / "a.bits").write_text("0001")
    (tmp_path / "a.other").write_text("0001")
    for check, arguments, message in [
        (testing.check_activation, ["naive"], "raises OverflowError"),
        (testing.check_activation, ["wide"], "outside its bounds"),
        (testing.check_activation, ["mute"], "write a docstring"),
        (testing.check_dataset, ["dice"], "differs each time"),
        (testing.check_reader, ["bits", tmp_path / "a.bits"], "damaged file"),
        (testing.check_reader, ["bits", tmp_path / "a.other"], "does not claim"),
    ]:
        with pytest.raises(AssertionError, match=message):
            check(*arguments)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import no_such_module", "cannot be imported .*no_such_module"),
        ("raise SystemExit(1)", "cannot be imported .*SystemExit"),
        ("odd = 5", "is a int; point its entry point at a Activation"),
    ],
)
def test_a_plugin_that_fails_to_load_names_its_package_and_harms_no_other(install, source, message):
    install("broken", source, activations=["odd"])
    with pytest.raises(PluginError, match=f"'odd' of the package broken {message}"):
        gatelearn.fit("and", activation="odd")
    assert [each.name for each in plugin_list() if each.error] == ["odd"]
    assert gatelearn.fit("and").runs[0].outcome == "converged"


def test_a_plugin_that_fails_to_compile_names_its_package(install):
    source = (
        "import gatelearn, decimal\nodd = gatelearn.Activation(lambda z: float(decimal.Decimal(z)))"
    )
    install("fancy", source, activations=["odd"])
    with pytest.raises(PluginError, match="package fancy cannot be compiled .*Decimal") as raised:
        gatelearn.fit("and", activation="odd")
    assert "\n" not in str(raised.value)


def test_an_activation_that_raises_never_counts_as_zero(install):
    install("faulty", packages.FAULTY, activations=["raises"])
    with pytest.raises(PluginError, match="package faulty raised ValueError: no sums today at z ="):
        gatelearn.fit("and", activation="raises")


def test_two_packages_that_claim_one_name_are_both_named(install):
    install("rival", "def mux(): pass", datasets=["mux"])
    with pytest.raises(PluginError, match="gatelearn and rival both have the dataset 'mux'"):
        gatelearn.load("mux")
    assert len(gatelearn.load("and").inputs) == 4


def test_a_dataset_plugins_faults_name_its_package(install):
    install("shaky", "def boom(n: int): return 1 / n", datasets=["boom"])
    with pytest.raises(PluginError, match="package shaky raised ZeroDivisionError"):
        gatelearn.load("boom:0")
    with pytest.raises(PluginError, match="package shaky returned a float"):
        gatelearn.load("boom:1")


def test_a_job_records_the_versions_of_its_plugins(install, sqlite_url, tmp_path):
    source = """
    import gatelearn
    def gate(): return gatelearn.load("and")
    pairs = gatelearn.Reader(lambda file: {"a": [0, 1], "b": [0, 1]}, suffixes=[".pairs"])
    """
    install("tracked", source, version="2.5", datasets=["gate"], readers=["pairs"])
    (tmp_path / "a.pairs").write_text("anything")
    with gatelearn.connect(sqlite_url) as client:
        for dataset in ("gate", tmp_path / "a.pairs"):
            found = client.submit(dataset).wait().versions
            assert (found["tracked"], found["gatelearn"]) == ("2.5", gatelearn.__version__)
            assert "numba" in found
