"""An installed copy runs the service, with no help from the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.labelling import KARATE_NODES, label_karate
from tests.support.requirements import ROOT
from tests.support.service import Deployment

BUNDLED_FILES = ("/static/vendor/echarts/echarts.esm.min.js", "/static/example/edges.csv")


def run(*command, cwd=None):
    finished = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree, so that uncommitted changes are tested too."""
    folder = tmp_path_factory.mktemp("repository")
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", "-z", cwd=ROOT)
    for name in listed.split("\0")[:-1]:
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Test"]):
        run("git", *command, cwd=folder)
    return folder


def wheel(repository, folder):
    """By way of an sdist, which tests that too."""
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, repository)
    return next(folder.glob("*.whl"))


def git_url(repository, folder):
    return f"git+{repository.as_uri()}"


def install(requirement, folder):
    """A new environment that has only graphlabel, and borrows this one's dependencies.

    Python reads no .pth file in a borrowed folder, so the editable install stays out of sight.
    """
    venv.create(folder, symlinks=True)
    own_packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    (own_packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-build-isolation", "--ignore-installed"]
    run(folder / "bin" / "python", "-m", "pip", "install", *options, requirement)
    return own_packages / "graphlabel"


def lend_compiled_kernels(package):
    """Spares a compilation. numba uses a cached kernel only if its source is the same."""
    for cached in ROOT.glob("core/**/__pycache__/*.nb[ic]"):
        copy = package / cached.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(cached, copy)


@pytest.mark.parametrize("source", [wheel, git_url])
def test_installed_copy_labels_a_graph(source, repository, tmp_path):
    environment = tmp_path / "environment"
    package = install(source(repository, tmp_path), environment)
    locate = "import graphlabel.core as core; print(*core.__path__)"
    located = run(environment / "bin" / "python", "-c", locate, cwd=tmp_path)
    assert located.strip() == str(package / "core")
    lend_compiled_kernels(package)

    with Deployment(tmp_path, program=[environment / "bin" / "graphlabel"]) as service:
        api = service.serve()
        assert len(label_karate(api)["labels"]) == KARATE_NODES
        for path in ("/", "/docs", *BUNDLED_FILES):
            assert api.client.get(path).is_success, path
