"""What happens to a test when something outside the project is absent."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def missing(advice):
    """Skip the test; in CI, where nothing may be absent, fail it."""
    if os.environ.get("CI") == "true":
        pytest.fail(advice, pytrace=False)
    pytest.skip(advice)


def shared_folder():
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        missing(f"The public data sets and sample files are not at {folder}. Put them there.")
    return folder
