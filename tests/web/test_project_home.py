"""A project's home, its labels and its settings."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.api import answer, succeeded_job, two_chains
from tests.support.browser import (
    assert_accessible,
    choose,
    click,
    expect_drawn,
    fact,
    press,
    tab_to,
    type_into,
)
from tests.support.projects import ProjectApi, line
from tests.support.result_pages import FORMATS, MARKUP, downloaded_rows
from tests.support.reviewing import history, sign_in


def test_rounds_can_be_started_compared_and_gone_back_to(service, visit):
    project = ProjectApi(service.client, line())
    page = visit(service.url, f"projects/{project.name}")
    expect(page.get_by_text("start the first round")).to_be_visible()
    expect(page.get_by_text("Nobody has labelled")).to_be_visible()
    click(page, "Start a round")
    expect(fact(page, "Round")).to_have_text("1")
    project.label(MARKUP, n5="dog")
    click(page, "Start a round")
    expect(fact(page, "Round")).to_have_text("2")

    click(page, "See the rows that changed since round 1", "link")
    changed = project.rows(changed_since=project.items("/rounds")[0]["job_id"], keep_given=True)
    expect(page.locator(".total")).to_have_text(f"{len(changed)} rows")
    expect(page.get_by_text(f"By {MARKUP}")).to_be_visible()
    for name in FORMATS:
        assert [row["node_id"] for row in downloaded_rows(page, name)] == list(changed)

    page.go_back()
    click(page, "Use round 1")
    expect(fact(page, "Round")).to_have_text("1")
    assert project.state()["current_round"] == 1
    expect(page.get_by_role("row", name=f"n5 dog {MARKUP}")).to_be_visible()


def test_rows_are_added_as_they_were_checked(service, visit, tmp_path):
    project = ProjectApi(service.client, line())
    page = visit(service.url, f"projects/{project.name}/review", refusals=[422])
    sign_in(page, "ann")
    press(page, "Home", "link")

    def pick(label, name, text):
        (tmp_path / name).write_text(text)
        tab_to(page.get_by_label(label))
        with page.expect_file_chooser() as chooser:
            page.keyboard.press("Space")
        chooser.value.set_files(tmp_path / name)

    pick("Edges", "edges.csv", "source,target\nn0,n9\n")
    press(page, "Clear")
    pick("Labels, if", "labels.csv", "id,label\nnew,cat\n")
    expect(page.get_by_role("alert")).to_contain_text("new")
    pick("Rows, with", "more.csv", "id,size\nnew,3\nn2,4\n")
    promise = "would add 1 new row, 1 row in place of known ones, and 1 label."
    expect(page.get_by_text(promise)).to_be_visible()
    assert project.state()["nodes"] == 30
    (tmp_path / "more.csv").write_text("id,size\nnew,3\nn2,4\nunchecked,5\n")
    press(page, "Add these")
    expect(page.get_by_text("31 rows · 4 labelled by people")).to_be_visible()
    assert history(project, reviewer="ann") == [("new", "cat")]


def test_a_class_is_renamed_and_merged_only_when_confirmed(service, visit):
    project = ProjectApi(service.client, spec={"class_costs": {"cat": 2}})
    page = visit(service.url, f"projects/{project.name}/manage")
    type_into(page, "New name", f"{MARKUP}\n")
    expect(page.get_by_text(f"cat is now {MARKUP}.")).to_be_visible()
    choose(page.get_by_label("Method"), "Automatic (fast)")
    type_into(page, "Start a round after this many new labels (empty for never)", "500\n")
    expect(page.get_by_text("Saved.")).to_be_visible()
    spec = project.state()["spec"]
    assert (spec["effort"], spec["class_costs"]) == ("fast", {MARKUP: 2})
    assert project.state()["retrain_after"] == 500
    assert_accessible(page)

    page.once("dialog", lambda dialog: dialog.dismiss())
    type_into(page, "New name", "dog\n")
    assert project.state()["classes"] == [MARKUP, "dog"]
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Rename")
    expect(page.get_by_text("· 1 class")).to_be_visible()
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete")
    expect(page).to_have_url(f"{service.url}/#/projects")
    assert project.get().status_code == 404


def test_a_project_of_another_method_can_go_over_to_the_automatic_one(service, visit):
    project = ProjectApi(service.client)
    page = visit(service.url, f"projects/{project.name}/manage")
    choose(page.get_by_label("Method"), "Automatic (fast)")
    press(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert project.state()["spec"]["effort"] == "fast"


@pytest.mark.parametrize("has_columns", [True, False])
def test_the_command_for_predictions_runs_as_it_is_shown(service, visit, ticket_job, has_columns):
    job = ticket_job
    if not has_columns:
        body = json.loads(json.dumps(two_chains()).replace('"a"', '"it\'s $(a)"'))
        job = succeeded_job(service.client, body | {"spec": {"effort": "fast"}})
    project = ProjectApi(service.client, job_id=job["id"])
    command = visit(service.url, f"projects/{project.name}").locator(".command").text_content()
    assert "'\\''s $(" in command
    ran = subprocess.run(["sh", "-c", f"{command} --noproxy '*'"], capture_output=True, check=True)
    assert json.loads(ran.stdout)["job_id"] == job["id"]


def test_the_home_says_when_to_stop_and_what_is_proven(service, visit):
    project = ProjectApi(service.client, line())
    job = project.train()
    asked = {"min_confidence": 0, "size": 100}
    audit = answer(service.client.post(f"/v1/jobs/{job['id']}/audits", json=asked), 201)
    rows = project.rows()
    labels = [{"id": node, "label": rows[node]["label"]} for node in audit["node_ids"]]
    answer(service.client.post(f"/v1/audits/{audit['id']}/answers", json={"labels": labels}))
    (real,) = project.items("/rounds")

    def rounds(*figures):
        """Each is its train labels, its estimate, and half the width of its interval."""
        return [
            real
            | {"number": number, "labeled": {"train": train}, "current": number == len(figures)}
            | {"estimate": {"accuracy": share, "low": share - half, "high": share + half}}
            for number, (train, share, half) in enumerate(figures, 1)
        ]

    verdicts = {
        "More labels still pay": rounds((50, 0.6, 0.08), (100, 0.8, 0.05)),
        "More labels probably still pay": rounds((50, 0.78, 0.08), (100, 0.8, 0.05)),
        "A round with 150 train labels will show it": rounds((100, 0.8, 0.03), (110, 0.8, 0.03)),
        "too rough to rule out a gain": rounds((20, 0.8, 0.15), (40, 0.8, 0.1)),
        "More labels have stopped paying": rounds((200, 0.9, 0.04), (400, 0.902, 0.03)),
    }
    page = visit(service.url)
    for verdict, items in verdicts.items():
        page.goto(f"{service.url}/#/elsewhere")
        page.route(
            "**/rounds?*", lambda route, _, items=items: route.fulfill(json={"items": items})
        )
        page.goto(f"{service.url}/#/projects/{project.name}")
        expect(page.get_by_text(verdict)).to_be_visible()
    expect_drawn(page, "Estimated accuracy by round")
    expect(page.get_by_text("At least 100.0% of 27 labels are right")).to_be_visible()
    assert_accessible(page)

    wrong = [{"id": node, "label": "bird"} for node in audit["node_ids"]]
    answer(service.client.post(f"/v1/audits/{audit['id']}/answers", json={"labels": wrong}))
    page.reload()
    expect(page.locator(".audit-entry p")).to_have_text("This audit proves no precision.")
