import ast
import datetime
import decimal
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest

from gatelearn import Dataset, InputError, LimitError, load

COLUMNS = {
    "size": [1.5, 2.0, 3.5, 4.0],
    "hue": ["red", "green", "blue", "red"],
    "ripe": ["no", "yes", "yes", "no"],
    "sold": [True, False, True, True],
    "y": ["007", "007", "8", "8"],
}


@pytest.mark.parametrize(
    "frame",
    [
        COLUMNS,
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).convert_dtypes(),
        pd.DataFrame(COLUMNS).astype({"hue": "category", "size": object}),
        pd.DataFrame(COLUMNS).to_records(index=False),
        pl.DataFrame(COLUMNS).cast({"hue": pl.Categorical}).lazy(),
        pl.DataFrame(COLUMNS).to_dicts(),
        pl.DataFrame(COLUMNS).to_arrow(),
        COLUMNS | {"size": [decimal.Decimal(str(size)) for size in COLUMNS["size"]]},
    ],
)
def test_every_kind_of_frame_is_coded_alike(frame):
    dataset = load(frame)
    assert dataset.features == ["size", "hue=blue", "hue=green", "hue=red", "ripe=yes", "sold"]
    assert dataset.inputs[:2].tolist() == [[1.5, 0, 0, 1, 0, 1], [2, 0, 1, 0, 1, 0]]
    assert dataset.labels.values == ("007", "8")


def test_a_frame_of_inputs_takes_labels_beside_it():
    frame = pd.DataFrame(COLUMNS)
    dataset = Dataset(frame.drop(columns="y"), frame["y"])
    assert np.array_equal(dataset.inputs, load(frame).inputs)
    assert Dataset(frame[["size"]], frame[["sold"]].assign(no=False)).outputs == ["sold", "no"]


def test_columns_go_by_name_in_any_case_or_by_position():
    assert load(COLUMNS, target="RIPE", ignore=[1, -1]).features == ["size", "sold"]
    assert load(COLUMNS, target="2", ignore=np.array([0, 1, 4])).features == ["sold"]


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, "?", "NA", " "])
def test_a_missing_cell_is_an_error_unless_dropped_or_filled(gap):
    frame = pd.DataFrame({"a": [1, gap, 5, 6], "y": [0, 1, 1, 0]})
    with pytest.raises(InputError, match="row 1 .*column 'a' is missing.*drop"):
        load(frame)
    assert load(frame, missing="drop").inputs.ravel().tolist() == [1, 5, 6]
    assert load(frame, missing="mean").inputs.ravel().tolist() == pytest.approx([1, 4, 5, 6])


def test_a_missing_label_is_never_filled():
    dataset = load({"a": [1, 2, 3], "y": ["p", None, "q"]}, missing="mean")
    assert dataset.inputs.ravel().tolist() == [1, 3] and "missing label" in dataset.describe()


@pytest.mark.parametrize(
    "column",
    [
        ["1", "2", "3", "4", "5", "6O"] + ["1"] * 6,
        ["5%", "6%", "7%"] + ["8%"] * 9,
        [f"${n}.50" for n in range(12)],
        [f"{n} kg" for n in range(12)],
        [datetime.date(2020, month, 1) for month in range(1, 13)],
    ],
)
def test_typos_amounts_and_dates_are_not_taken_for_categories(column):
    table = {"a": column, "y": [0, 1] * 6}
    with pytest.raises(InputError, match="row .*column 'a' .*not a number.*categorical='a'"):
        load(table)
    assert len(load(table, categorical="a").features) == len(set(column))


def test_a_scale_with_a_common_word_is_categories():
    doors = load({"doors": ["2", "3", "4", "5more"] * 5, "y": [0, 1] * 10})
    assert doors.features == ["doors=2", "doors=3", "doors=4", "doors=5more"]


def test_letter_case_is_ignored_in_words_but_asked_about_in_codes():
    words = load({"a": ["Red", "red ", "red", "blue"], "y": ["YES", "yes", "no", "yes"]})
    assert (words.features, words.labels.values) == (["a=red"], ("no", "yes"))
    genes = {"gene": ["AA", "Aa", "aa", "bb"], "y": [0, 1, 0, 1]}
    with pytest.raises(InputError, match="ignore_case"):
        load(genes)
    assert len(load(genes, ignore_case=False).features) == 4
    assert len(load(genes, ignore_case=True).features) == 1


def test_names_as_the_only_input_are_refused_and_a_one_hot_bomb_too():
    names = {"who": [f"p{n}" for n in range(60_000)], "a": np.ones(60_000), "y": [0, 1] * 30_000}
    with pytest.raises(InputError, match="names rows.*ignore='who'"):
        load(names)
    with pytest.raises(LimitError):
        load(names, categorical="who")


def test_a_table_of_one_class_lists_its_label():
    with pytest.raises(InputError, match="column 'y' are all 1"):
        load({"a": [0, 1], "y": [1, 1]})


def test_long_integers_stay_apart_as_labels():
    labels = (2**53, 2**53 + 1)
    assert load({"a": [0, 1], "y": labels}).labels.values == labels


def test_one_refusal_lists_every_column_in_a_form_to_paste():
    table = {
        "old": [1, 1, 2, 2],
        "day of the month on which, as far as anybody knows, it was sold": ["1/2/20", "2/2/20"] * 2,
        "a": [1, 2, 3, 5],
        "owner's share": ["5%", "6%", "7%", "8%"],
        "y": [0, 1, 0, 1],
    }
    with pytest.raises(InputError, match="1 more column") as caught:
        load(table, ignore="old")
    ignore, categorical = map(ast.literal_eval, re.findall(r"=(\[.*?\])", str(caught.value)))
    assert load(table, ignore=ignore).features == ["a"]
    assert len(load(table, ignore="old", categorical=categorical).features) == 6


def test_missing_words_take_the_place_of_the_usual_ones():
    table = {"area": ["NA", "EU", "n.a.", ""], "t": [1, 2, 3, -99], "y": [0, 1, 1, 0]}
    assert len(load(table, missing_words=[], missing="drop").inputs) == 3
    dataset = load(table, missing_words=["N.A.", "-99"], missing="drop")
    assert (dataset.features, dataset.inputs.tolist()) == (["area=NA", "t"], [[1, 1], [0, 2]])


def test_a_word_that_was_taken_for_missing_names_the_way_to_keep_it():
    areas, labels = [["NA"], ["EU"]], [0, 1]
    with pytest.raises(InputError, match=r"missing_words=\[\] if 'NA' is a value"):
        Dataset(areas, labels)
    assert Dataset(areas, labels, missing_words=[]).features == ["x0=NA"]


def test_a_class_that_is_lost_by_dropping_rows_is_named():
    table = {"a": [1, 2, 4, 3], "dose": [None, 2, None, 1], "y": [0, 1, 0, 1]}
    with pytest.raises(InputError, match="column 'dose' removed class 0.*ignore='dose'"):
        load(table, missing="drop")
    assert "removed class 0" in load(table | {"y": [0, 1, 0, 2]}, missing="drop").describe()
