import shutil

import pytest

from graphlabel.core.text.choice import DEFAULT_ENCODER
from graphlabel.core.text.encoder import TextEncoder
from graphlabel.core.text.model_files import find_model


@pytest.fixture(scope="session")
def encoder():
    return TextEncoder.load(DEFAULT_ENCODER)


@pytest.fixture
def model_folder(tmp_path):
    """A copy of the default model, which the test may change."""
    return shutil.copytree(find_model(DEFAULT_ENCODER).folder, tmp_path / "model")
