import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data files, which are not part of the project."""
    folder = os.environ.get("GATELEARN_TEST_DATA")
    if not folder:
        pytest.skip("set GATELEARN_TEST_DATA to the folder of public data files")
    return Path(folder).resolve()
