"""Runs the code in the README and in the pages that teach.

Every `sh` and `python` block runs, in order, unless the line above it is `<!-- not run -->`. They
run in an empty folder that has `examples/`, and a page's Python blocks share their variables. A
real service's address replaces `127.0.0.1:8000` and `localhost:8000`, and is GRAPHLABEL_SERVER.
"""

import os
import re
import runpy
import subprocess

import pytest

from tests.support.databases import SHOP, run_sql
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
        # The service is shared, and the web page names its projects after other tests' files.
        for name in re.findall(r'create_project\("([\w-]+)"', text):
            service.client.delete(f"/v1/projects/{name}")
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

    first, truth, audit = page["first"], page["truth"], page["audit"]
    rows = list(first.labels())
    assert (len(rows), sum(row.source == "given" for row in rows)) == (400, 16)
    for team in set(truth.values()):
        pseudo, predicted = (
            [row.confidence for row in rows if (row.label, row.source) == (team, source)]
            for source in ("pseudo", "predicted")
        )
        assert min(pseudo) >= max(predicted)
    assert page["estimate"].high - page["estimate"].low > 0.25
    assert [row.node_id for row in page["suspects"] if row.label != truth[row.node_id]] == ["T013"]

    careful, hasty = (page["look_up"](page[name]) for name in ("for_careful", "for_hasty"))
    assert len(careful | hasty) == 40
    mistaken = {item.node_id for item in page["for_hasty"] if item.label != truth[item.node_id]}
    assert {conflict.node_id for conflict in page["conflicts"]} == mistaken
    assert [reviewer for reviewer, _ in page["history"]] == ["hasty", "careful", "careful"]
    assert page["project"].state().conflicts == 0

    before, after = page["rounds"]
    assert (after.nodes, after.labeled.train, after.current) == (500, 56, True)
    assert after.estimate.low > before.estimate.low
    assert {row.node_id for row in page["changed"]} > {"T013", "T401", "T500"}
    assert page["new"][0].label == "shipping"

    # No sample can fail, so this test does not depend on the draw.
    audited = page["second"].labels(unlabeled=True, min_confidence=audit.min_confidence)
    assert sum(row.label != truth[row.node_id] for row in audited) <= audit.allowed_errors
    assert audit.proven
    routed = {row["id"]: row["team"] for row in page["read_csv"]("routed.csv")}
    assert routed.keys() == truth.keys()
    assert sum(map(bool, routed.values())) == 56 + audit.population > 400
    assert all(routed[node] == truth[node] for node in ["T013", *careful, *hasty, *audit.node_ids])
    assert len((tmp_path / "all_tickets.csv").read_text().splitlines()) == 501


def test_the_tutorials_tickets_are_what_their_script_makes(tmp_path):
    example = ROOT / "examples" / "tickets"
    runpy.run_path(example / "generate.py")["main"](tmp_path)

    for name in ("tickets.csv", "new_tickets.csv", "answers.csv"):
        assert (tmp_path / name).read_text() == (example / name).read_text()


def test_the_projects_page(run_page, tmp_path):
    project = run_page("docs/projects.md")["project"]

    assert [(row.reviewer, row.labels) for row in project.reviewers()] == [
        ("ann", 3),
        ("bo", 1),
        ("cy", 1),
    ]
    assert len(project.rounds()) == 3
    assert len((tmp_path / "club.csv").read_text().splitlines()) == 35


def test_the_databases_page(run_page, tmp_path, capfd):
    page = run_page("docs/databases.md")

    shown = re.search(r"```text\n(.*?)```", (ROOT / "docs/databases.md").read_text("utf-8"), re.S)
    assert shown[1] in capfd.readouterr().out
    joined = "SELECT id, label FROM product JOIN product_labels USING (id)"
    rows = run_sql(f"sqlite:///{tmp_path / 'shop.db'}", joined)
    assert len(rows) == 240
    assert sum(label == SHOP["department_of"](product) for product, label in rows) > 0.8 * 240
    assert page["new"][0].label == "kitchen"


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
