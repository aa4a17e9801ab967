from gatelearn import testing


def test_the_activation():
    testing.check_activation("softsign")


def test_the_dataset():
    testing.check_dataset("carry:3")


def test_the_reader(tmp_path):
    sample = tmp_path / "majority.minterms"
    sample.write_text("3  3 5 6 7")
    testing.check_reader("minterms", sample)
