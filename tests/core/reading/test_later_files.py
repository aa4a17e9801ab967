"""A model reads later files as its training file was read."""

import pytest

from gatelearn import File, InputError, fit, load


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
