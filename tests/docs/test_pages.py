"""Runs the code in the README and in the pages that teach.

Every `sh` and `python` block runs, in order, unless the line above it is `<!-- not run -->`. They
run in an empty folder that has `examples/`, and a page's Python blocks share their variables. A
real service's address replaces `127.0.0.1:8000` and `localhost:8000`, and is GRAPHLABEL_SERVER.
"""

import os
import re
import subprocess

import pytest

from tests.support.requirements import ROOT
from tests.support.service import GRAPHLABEL

BLOCK = re.compile(r"^(<!-- not run -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
STRICT_SHELL = 'set -euo pipefail; curl() { command curl --fail-with-body --noproxy "*" "$@"; }\n'


@pytest.fixture
def run_page(service, tmp_path, monkeypatch):
    """Runs a page, and returns its Python variables."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(GRAPHLABEL.parent), prepend=os.pathsep)
    monkeypatch.setenv("GRAPHLABEL_SERVER", service.url)

    def run(page):
        text = (ROOT / page).read_text(encoding="utf-8")
        text = re.sub(r"(127\.0\.0\.1|localhost):8000", service.url.removeprefix("http://"), text)
        blocks = [
            each for each in BLOCK.finditer(text) if each[2] in ("sh", "python") and not each[1]
        ]
        assert blocks
        variables = {}
        for block in blocks:
            if block[2] == "sh":
                subprocess.run(["bash", "-c", STRICT_SHELL + block[3]], check=True)
            else:
                # With the lines before it, a traceback points into the page.
                code = "\n" * text.count("\n", 0, block.start(3)) + block[3]
                exec(compile(code, ROOT / page, "exec"), variables)
        return variables

    return run


def test_the_readme(run_page):
    run_page("README.md")


def test_the_tutorial_goes_as_it_says(run_page, tmp_path):
    # `make serve` does not install pandas.
    assert "pandas" not in (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    page = run_page("docs/tutorial.md")

    first, truth = page["first"], page["truth"]
    rows = list(first.labels())
    assert len(rows) == 34
    assert {row.node_id for row in rows if row.source == "given"} == page["given"].keys()
    for side in set(truth.values()):
        pseudo, predicted = (
            [row.confidence for row in rows if (row.label, row.source) == (side, source)]
            for source in ("pseudo", "predicted")
        )
        assert min(pseudo) >= max(predicted)
    assert "few_labels_to_check" in [warning.code for warning in first.warnings]
    top, *others = page["suspects"][:3]
    assert (top.node_id, top.suggested_label) == ("12", "Mr. Hi")
    assert all(row.label == truth[row.node_id] for row in others)
    assert page["second"].dataset.labeled.train == 12
    assert page["second"].metrics.estimate.low > first.metrics.estimate.low
    assert page["client"].dataset(first.job.dataset_id).labeled.train == 8
    assert page["newcomer"][0].label == "Officer"
    assert len((tmp_path / "sides.csv").read_text().splitlines()) == 35


def test_the_projects_page(run_page, tmp_path):
    project = run_page("docs/projects.md")["project"]

    assert [(row.reviewer, row.labels) for row in project.reviewers()] == [
        ("ann", 3),
        ("bo", 1),
        ("cy", 1),
    ]
    assert len(project.rounds()) == 3
    assert len((tmp_path / "club.csv").read_text().splitlines()) == 35


def test_the_library_page(run_page):
    page = run_page("docs/interfaces/library.md")

    assert page["prediction"].labels == ["dog"]
    assert page["result"].model is None


def test_the_client_page(run_page):
    page = run_page("docs/interfaces/client.md")

    assert page["new"][0].label == "far"
    assert page["sides"].dataset.labeled.train == 4


def test_the_command_line_page(run_page, tmp_path):
    run_page("docs/interfaces/cli.md")

    assert (tmp_path / "suspects.csv").read_text().startswith("node_id,label,suggested_label")
