"""The pytest plugin: `pytest_plugins = ["clcheck.testing.fixtures"]`."""

import os
from pathlib import Path

import pytest

from clcheck.testing.command import Clcheck


@pytest.fixture
def clcheck(tmp_path: Path) -> Clcheck:
    """The command, on the driver whose library CLCHECK_TEST_ICD names, or else the default one.

    :param tmp_path: the test's scratch folder, which the command works in.
    """
    return Clcheck(tmp_path, icd=os.environ.get("CLCHECK_TEST_ICD"))
