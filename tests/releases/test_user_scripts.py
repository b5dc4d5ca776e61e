"""A script that was written for a release runs unchanged."""

import os
import runpy

import pytest

from tests.releases.backups import FOLDER, RELEASES
from tests.support.service import GRAPHLABEL


@pytest.mark.parametrize("release", RELEASES)
def test_the_script_runs(release, service, tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GRAPHLABEL_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GRAPHLABEL_SERVER", service.url)
    monkeypatch.setenv("PATH", str(GRAPHLABEL.parent), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    # In this process, where torch is usually loaded already.
    runpy.run_path(str(FOLDER / release / "user_script.py"), run_name="__main__")
