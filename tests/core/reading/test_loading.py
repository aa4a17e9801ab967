import gzip
import lzma
from importlib.metadata import EntryPoint

import polars as pl
import pytest

import gatelearn
from gatelearn import InputError, PluginError, load
from gatelearn_core import limits
from gatelearn_core.plugins import registry
from gatelearn_core.reading import files
from gatelearn_core.reading.loading import load_upload

TABLE = b"a,b,y\n0,0,no\n0,1,no\n1,0,no\n1,1,yes\n"


def test_a_list_of_outputs_is_in_textbook_order():
    assert load([0, 0, 1, 0]).targets.tolist() == load("table:0x2").targets.tolist()


def test_a_dataset_is_returned_as_it_is():
    dataset = load("and")
    assert load(dataset) is dataset and dataset.name == "and"


def test_a_file_is_named_and_described(tmp_path):
    path = tmp_path / "a [1]*.csv"
    path.write_bytes(TABLE + b"?,1,no\n")
    assert load(path, missing="drop").describe() == (
        "a [1]*.csv: 4 rows, 2 inputs, label column 'y' ('no', 'yes'); "
        "dropped 1 row with a missing cell"
    )


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("majorty:5", {}, "did you mean 'majority'"),
        ("gate.cvs", {}, "did you mean 'gate.csv'"),
        ("nowhere/else.csv", {}, "no file"),
        (".", {}, "name a file"),
        ("http://127.0.0.1/gate.csv", {}, "opens no URL"),
        (None, {}, "not a dataset"),
        ([0, 1, 1], {}, "2, 4, 8"),
        ("and", {"target": 0}, "'target' is not an option"),
        ("and", {"header": False}, "'header' is not an option"),
        ([0, 1], {"missing": "drop"}, "'missing' is not an option"),
        ("gate.csv", {"sheet": 0}, "'sheet' is no option for delimited"),
        ("gate.csv", {"taget": 0}, "did you mean 'target'"),
        ("gate.csv", {"decimal": "x"}, "decimal is 'x'"),
        ("gate.csv", {"missing": "zero"}, '"drop" or "mean"'),
        ("gate.csv", {"target": "yy"}, "did you mean 'y'"),
        ("gate.csv", {"target": 3}, "from 0 to 2"),
        ("gate.csv", {"target": "y", "ignore": 2}, "among the ignored"),
        ("gate.csv", {"format": "delimted"}, "did you mean 'delimited'"),
    ],
)
def test_a_wrong_source_or_option_gets_a_remedy(source, options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gate.csv").write_bytes(TABLE)
    with pytest.raises(InputError, match=message):
        load(source, **options)


def test_an_upload_is_read_from_its_bytes_whatever_its_name_or_content_names(tmp_path):
    other = tmp_path / "other.csv"
    other.write_text("p,y\n5,a\n6,b\n")
    dataset = load_upload(str(other), TABLE)
    assert (dataset.name, dataset.features) == ("other.csv", ["a", "b"])
    assert load_upload("and", TABLE).features == ["a", "b"]
    with pytest.raises(InputError):
        load_upload("other.csv", str(other).encode())


@gatelearn.reader(".jsonl")
def json_lines(file, *, rows: int = 100):
    """One JSON object a line."""
    return pl.read_ndjson(file.data).head(rows)


LINES = b'{"a": 1, "y": "no"}\n{"a": 2, "y": "yes"}\n{"a": 3, "y": "yes"}\n'


@pytest.fixture
def install(monkeypatch):
    readers = dict(registry.installed("reader"))
    installed = registry.installed
    monkeypatch.setattr(
        registry, "installed", lambda kind: readers if kind == "reader" else installed(kind)
    )
    monkeypatch.setattr(gatelearn, "outside_reader", json_lines, raising=False)

    def add(name, value="gatelearn:outside_reader"):
        plugin = registry.Plugin("reader", name, EntryPoint(name, value, "gatelearn.readers"))
        readers[name] = [*readers.get(name, []), plugin]

    return add


def test_an_outside_reader_gets_its_files_and_checked_options(install):
    install("jsonl")
    assert load_upload("x.JSONL", LINES, rows="2").inputs.tolist() == [[1], [2]]
    assert json_lines.description == "One JSON object a line."
    with pytest.raises(PluginError, match="reader 'jsonl' of the package .* raised"):
        load_upload("x.jsonl", b"{")


def test_a_broken_reader_matters_only_for_files_that_may_be_its_own(install):
    install("jsonl", "no_such_module:reader")
    assert load_upload("gate.csv", TABLE).features == load_upload("gate", TABLE).features
    for name in ("x.jsonl", "x.ndjson"):
        with pytest.raises(PluginError, match="'jsonl' of the package .* cannot be imported"):
            load_upload(name, LINES)


def test_readers_that_claim_one_name_or_file_are_named(install):
    install("jsonl")
    install("lines")
    with pytest.raises(PluginError, match="'jsonl' of .* and 'lines' of .* choose one with format"):
        load_upload("x.jsonl", LINES)
    assert load_upload("x.jsonl", LINES, format="lines").features == ["a"]
    install("jsonl")
    with pytest.raises(PluginError, match="both have the reader 'jsonl'"):
        load_upload("x.jsonl", LINES)
    assert load_upload("gate.csv", TABLE).features == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "data"), [("gate.csv.gz", TABLE), ("gate.truth.GZ", b"1000"), ("gate", TABLE)]
)
def test_a_gzip_file_reads_as_what_is_in_it(name, data):
    dataset = load_upload(name, gzip.compress(data))
    assert (dataset.name, dataset.targets.ravel().tolist()) == (name, [0, 0, 0, 1])
    with pytest.raises(InputError, match="not a whole gzip file"):
        load_upload(name, gzip.compress(data)[:-5])


@pytest.mark.parametrize("kept_bytes", [10, 10**6])
def test_the_limit_applies_to_what_a_gzip_file_unpacks_to(monkeypatch, kept_bytes):
    monkeypatch.setattr(files, "_KEPT_BYTES", kept_bytes)
    assert len(load_upload("gate.csv.gz", gzip.compress(TABLE)).inputs) == 4
    monkeypatch.setattr(limits, "limits", lambda: limits.Limits(max_dataset_bytes=100_000))
    with pytest.raises(gatelearn.LimitError):
        load_upload("gate.csv.gz", gzip.compress(TABLE + b"\n" * 200_000))


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("c", b"aig 3 2 0 1 1\n6\n\x02\x02", "AIGER.*write_blif"),
        ("c.txt", b"aag 3 2 0 1 1\n2\n4\n6\n6 2 4\n", "AIGER.*write_blif"),
        ("c", b"// and\nmodule c(a, y);\n  assign y = a;\nendmodule\n", "Verilog.*yosys"),
        ("c.v.gz", gzip.compress(b"`include 'x'"), "Verilog.*yosys"),
        ("t.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", r"\.xls.*as xlsx"),
        ("t.csv", b"PK\x03\x04\x14\0", "zip archive.*unpack"),
        ("t.csv.xz", lzma.compress(TABLE), "xz.*unpack"),
        ("t.json", b"[[0, 1], [1, 0]]", "JSON.*as CSV"),
    ],
    ids=range(8),
)
def test_a_format_that_is_not_read_is_named_with_how_to_convert_it(name, data, message):
    with pytest.raises(InputError, match=message):
        load_upload(name, data)


def test_text_that_is_called_xls_is_read():
    assert load_upload("gate.xls", TABLE).features == ["a", "b"]
