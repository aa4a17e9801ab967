import pytest

from gatelearn import File, InputError, fit, load

HEAD = """% Boats
@RELATION 'small boats'
@attribute 'hull length' REAL % in metres
@ATTRIBUTE masts\t{ 0, 1, 2 }
@attribute sea{NA,'it\\'s, calm'}
@attribute y {1,2}

@data
"""


def read(rows, **options):
    return load(File("boats", (HEAD + rows).encode()), **options)


@pytest.mark.parametrize(
    "rows",
    [
        "0,0,NA,1\n% a note\n7.5,2,'it\\'s, calm',2\n3,1,NA,1\n",
        '0 , 0 , NA , 1 % a note\r\n\r\n7.5\t2\t"it\'s, calm"\t2\r\n3,1,NA,1,',
        "{}\n\n{0 7.5, 1 2, 2 'it\\'s, calm', 3 2}\n{1 1,0 3}\n",
    ],
)
def test_dense_and_sparse_rows_are_coded_as_their_attributes_say(rows):
    dataset = read(rows)
    assert dataset.features == ["hull length", "masts=0", "masts=1", "masts=2", "sea=NA"]
    assert dataset.inputs.tolist() == [[0, 1, 0, 0, 1], [7.5, 0, 0, 1, 0], [3, 0, 1, 0, 1]]
    assert (dataset.labels.values, dataset.lines.tolist()) == ((1, 2), [9, 11, 12])
    unlabelled = File("new.arff", (HEAD + "7.5,2,'it\\'s, calm',?\n0,0,NA,?").encode())
    assert fit(dataset).model().predict(unlabelled).tolist() == [2, 1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,0,NA,1\n?,1,NA,2\n", "row 10, column 'hull length' is missing"),
        ("1,0,NA,1\nlong,1,NA,2\n", "row 10, column 'hull length' is 'long'"),
        ("1,3,NA,1\n", "row 9, column 'masts' is '3'"),
        ("1,5,0,NA,1\n", "row 9 has 5 value"),
        ("1,0,'NA,1\n", "row 9 has a quote"),
        ("1,0,NA,1,{5}\n", "row 9 has a weight"),
        ("{4 1}\n", "row 9 is no sparse row"),
        ("", "no rows"),
    ],
)
def test_a_fault_is_named_by_its_line(rows, message):
    with pytest.raises(InputError, match=message):
        read(rows)


def test_wekas_own_files_read_as_scipy_reads_them(data_dir):
    from scipy.io.arff import loadarff

    path = data_dir / "tables" / "weather.numeric.arff"
    dataset, theirs = load(path), loadarff(path)[0]
    assert dataset.inputs[:, dataset.features.index("humidity")].tolist() == list(
        theirs["humidity"]
    )
    assert dataset.targets[:, 0].tolist() == list(theirs["play"] == b"yes")
