"""A model reads later files as its training file was read."""

import pytest

from gatelearn import Dataset, File, InputError, Model, fit, load
from gatelearn_core.models.rows import RowReader


def file(text, name="rows.csv"):
    return File(name, text.encode())


def trained(text, name="rows.csv", **options):
    return fit(load(file(text, name), **options)).model()


def test_a_new_word_sets_no_input_on_request():
    model = trained("size,hue,y\n1,red,p\n2,blue,p\n8,green,q\n9,red,q\n")
    new = {"size": [9, 1], "hue": ["pink", "red"], "y": ["q", "p"]}
    with pytest.raises(InputError, match="'pink'.*unknown=\"ignore\""):
        model.predict(new)
    expected = model.sums([[9, 0, 0, 0], [1, 0, 0, 1]]).tolist()
    for rows in (new, load(new), file("9,pink\n1,red\n")):
        assert model.sums(rows, unknown="ignore").tolist() == expected
    assert model.score(new, unknown="ignore") == 1
    with pytest.raises(InputError, match="unknown is 'skip'"):
        model.predict(new, unknown="skip")


def seen(model, text, name="rows.csv", **options):
    """The inputs that the model takes from this file."""
    return RowReader(model.schema).inputs(file(text, name), options).tolist()


GERMAN = "cost;mass;y\n1.100;1,5;p\n7.300;2,5;q\n"


def test_the_decimal_mark_is_remembered_also_in_the_model_file():
    model = Model.from_json(trained(GERMAN).to_json())
    assert seen(model, "cost;mass\n7.900;2\n") == [[7900, 2]]
    assert seen(model, "cost;mass\n7,900;2\n") == [[7.9, 2]]
    assert seen(model, "cost,mass\n7900,2.5\n") == [[7900, 2.5]]
    assert seen(model, "cost;mass\n" + "100000;2\n" * 30_000 + "7.900;2\n")[-1] == [7900, 2]


@pytest.mark.parametrize("text", ["cost;mass\n7.900;2.5\n", "cost,mass\n7.900,2\n"])
def test_a_file_that_seems_to_have_another_decimal_mark_is_refused(text):
    with pytest.raises(InputError, match='decimal="."'):
        seen(trained(GERMAN), text)
    assert seen(trained(GERMAN), text, decimal=".")[0][0] == 7.9


def test_a_point_that_training_took_for_a_fraction_never_marks_thousands_later():
    model = Model.from_json(trained("cost;mass;y\n1.100;1;p\n7.300;2;q\n").to_json())
    assert seen(model, "cost;mass\n7.900;2\n") == seen(model, "cost;mass\n7,9;2\n") == [[7.9, 2]]
    with pytest.raises(InputError, match="row 2, column 'cost' .* train again with decimal"):
        seen(model, "cost;mass\n7.900;2,5\n")
    sure = trained("cost;mass;y\n1100.5;1;p\n7300;2;q\n")
    assert seen(sure, "cost;mass\n7.900;2,5\n") == [[7900, 2.5]]


BARE = "1.5,7,0\n2.5,6,0\n7.5,1,1\n"
INDEXED = ",x0,x1,y\n0,1.5,7,0\n1,2.5,6,0\n2,7.5,1,1\n"


@pytest.mark.parametrize("training", [BARE, INDEXED])
@pytest.mark.parametrize(
    "text",
    [
        ",x0,x1\n0,3.5,1\n1,4.5,0\n2,5.5,1\n",
        "Unnamed: 0,x0,x1,y\n0,3.5,1,0\n1,4.5,0,1\n2,5.5,1,1\n",
        "3.5,1\n4.5,0\n5.5,1\n",
        "3.5,1,0\n4.5,0,1\n5.5,1,1\n",
    ],
)
def test_row_names_that_come_or_go_shift_no_column(training, text):
    assert seen(trained(training), text) == [[3.5, 1], [4.5, 0], [5.5, 1]]


@pytest.mark.parametrize("header", [",a,b\n", "id,a,b\n"])
def test_a_model_without_names_passes_over_row_names_and_ids(header):
    text = header + "0,3.5,1\n1,4.5,0\n2,5.5,1\n"
    for model in (trained(BARE), fit(Dataset([[1.5, 7], [7.5, 1]], [0, 1])).model()):
        assert seen(model, text) == [[3.5, 1], [4.5, 0], [5.5, 1]]


@pytest.mark.parametrize(
    ("training", "text", "message"),
    [
        (BARE, "0,3.5,8\n1,4.5,9\n", "column 2 .* holds other values"),
        (INDEXED, "14,3,1\n9,4,0\n30,5,1\n", "row names or its labels"),
        (INDEXED, ",x1\n0,3\n", "needs the column.* 'x0'"),
    ],
)
def test_columns_that_may_have_shifted_are_refused(training, text, message):
    with pytest.raises(InputError, match=message):
        seen(trained(training), text)


@pytest.mark.parametrize("header", ["pqr,y\n", ""])
def test_run_together_bits_are_split_as_in_training(header):
    model = trained(header + "".join(f"{n:03b},{int(n > 4)}\n" for n in range(8)))
    for text in (f"{header[:3]}\n110\n101\n", f"{header}110,1\n101,1\n", "1,1,0\n1,0,1\n"):
        assert seen(model, text) == [[1, 1, 0], [1, 0, 1]]
    assert seen(model, f"{header[:3]}\n11\n1\n") == [[0, 1, 1], [0, 0, 1]]
    assert model.predict([["110"]]).tolist() == [1]
    with pytest.raises(InputError, match="'1101', which is not 3 bits"):
        seen(model, f"{header[:3]}\n110\n1101\n")


def test_numbers_stay_numbers_where_training_had_them():
    assert seen(trained("n,y\n5,0\n25,1\n"), "n,y\n01,0\n11,1\n") == [[1], [11]]
    assert seen(trained("5,0\n25,1\n"), "01,0\n11,1\n") == [[1], [11]]


def test_a_gates_model_reads_a_typed_truth_table():
    model, table = fit("and").model(), file("00 0\n01 0\n10 0\n11 1\n")
    assert (model.predict(table).tolist(), model.score(table)) == ([0, 0, 0, 1], 1)
    with pytest.raises(InputError, match="numbers or bits"):
        model.predict(file("01 0\n11 1\n"))


def test_missing_words_are_remembered():
    model = trained("t,area,y\n1,NA,p\n-99.0,EU,q\n5,EU,q\n", missing_words=[-99], missing="mean")
    assert seen(model, "t,area\n-99,NA\n2,EU\n") == [[3, 1], [2, 0]]
    assert model.sums([[-99, "NA"]]) == model.sums([[3, "NA"]])
    with pytest.raises(InputError, match="'NA', which is not a number"):
        seen(model, "t,area\nNA,NA\n")


def test_the_base_of_sparse_rows_is_never_guessed():
    model = trained("1,0,2,1\n0,1,0,0\n")
    assert seen(model, "0 0:5\n", "a.svm") == seen(model, "1:5 3:0\n", "a.svm") == [[5, 0, 0]]
    for rows in (file("0 1:5\n1 2:1\n", "a.svm"), load(file("0 1:5\n1 2:1\n", "a.svm"))):
        with pytest.raises(InputError, match="index_base=0 or index_base=1"):
            model.predict(rows)
    assert seen(model, "0 1:5\n", "a.svm", index_base=0) == [[0, 5, 0]]
    assert seen(model, "0 1:5\n", "a.svm", index_base=1) == [[5, 0, 0]]
    from_zero = trained("0 1:1\n1 2:1\n", "a.svm", index_base=0)
    assert seen(from_zero, "0 1:5\n", "a.svm") == [[0, 5, 0]]
    with pytest.raises(InputError, match="'0:1'; set index_base=0"):
        load(file("0 0:1\n1 2:1\n", "a.svm"), index_base=1)


def test_scoring_one_class_against_the_rest_knows_the_rest():
    model = Model.from_json(trained("n,y\n1,fir\n5,yew\n6,box\n", positive="fir").to_json())
    assert model.score(file("n,y\n1,FIR\n5,yew\n6,not fir\n")) == 1
    other = file("n,y\n1,fir\n5,yew\n6,Box tree\n")
    for rows in (other, load(other), load(other, positive="fir")):
        with pytest.raises(InputError, match="'Box tree' was not in the training data"):
            model.score(rows)
    with pytest.raises(InputError, match="row 3, column 'y', the label 'oak'"):
        model.score(file("n,y\n1,fir\n5,oak\n6,elm\n"))


def test_scoring_drops_incomplete_rows_before_it_judges_their_words():
    model = trained("n,hue,y\n1,red,p\n9,blue,q\n", missing="drop")
    assert model.score(file("n,hue,y\n?,pink,r\n1,red,p\n")) == 1
    with pytest.raises(InputError, match="row 4, column 'hue' is 'pink'"):
        model.score(file("n,hue,y\n?,red,p\n1,red,p\n2,pink,p\n"))


def test_a_circuit_without_names_is_scored_by_position():
    model = trained("0 0 | 0 0\n0 1 | 0 1\n1 0 | 0 1\n1 1 | 1 1\n")
    assert model.score(file("0 1 | 0 1\n1 1 | 0 1\n")) == 0.75
