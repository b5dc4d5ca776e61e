"""The main paths by keyboard alone, in both browsers, at the width of a desk and of a phone."""

import openpyxl
from playwright.sync_api import expect

from tests.support.api import PROPAGATE, WAIT, answer
from tests.support.browser import (
    assert_accessible,
    choose,
    expect_drawn,
    press,
    press_to_download,
    tab_to,
    type_into,
)
from tests.support.projects import ProjectApi, line
from tests.support.result_pages import downloaded_rows, shown_count
from tests.support.reviewing import expect_all_saved, give, history, shown_row
from tests.support.texts import DESCRIPTIONS, TEXTS


def test_results_and_a_project_s_home(service, visit_everywhere, ticket_job):
    spec = {"dataset_id": ticket_job["dataset_id"], "spec": PROPAGATE}
    plain = answer(service.client.post("/v1/jobs", json=spec, headers=WAIT), 202)
    page = visit_everywhere(service.url, f"jobs/{ticket_job['id']}")
    expect_drawn(page, "Precision against coverage")
    assert_accessible(page)

    press(page, "Find a class", "link")
    threshold = page.get_by_role("slider", name="Threshold")
    tab_to(threshold)
    before = shown_count(page)
    page.keyboard.press("ArrowRight")
    promised = shown_count(page)
    assert promised > before
    press(page, "See these rows", "link")
    expect(page.locator(".total")).to_have_text(f"{promised} rows")
    assert len(downloaded_rows(page, "Excel")) == promised
    type_into(page, "Search", "no such id")
    expect(page.locator(".total")).to_have_text("0 rows")
    assert_accessible(page)

    press(page, "Compare methods", "link")
    expect(page.get_by_text("Accuracy on test labels")).to_be_visible()
    assert_accessible(page)
    page.goto(f"{service.url}/#/jobs/{plain['id']}/training")
    press(page, "Make it a project")
    press(page, "Start a round")
    press(page, "Use round 1")
    expect(page.get_by_role("button", name="Use round 2")).to_be_visible()
    assert_accessible(page)
    assert page.locator("main img").count() == 0
    press(page, "Manage", "link")
    type_into(page, "New name", "renamed\n")
    expect(page.get_by_text("is now renamed.")).to_be_visible()


def test_from_a_spreadsheet_without_labels_to_a_labelled_one(service, visit_everywhere, tmp_path):
    book = openpyxl.Workbook()
    for row in [("Message", "Channel"), *((text, "mail") for text in TEXTS)]:
        book.active.append(row)
    book.save(tmp_path / "tickets_to_label.xlsx")
    page = visit_everywhere(service.url)
    press(page.get_by_role("navigation", name="Main"), "New job", "link")
    with page.expect_file_chooser() as chooser:
        press(page, "Choose files")
    chooser.value.set_files(tmp_path / "tickets_to_label.xlsx")
    expect(page.get_by_text("Nothing is labelled yet")).to_be_visible()
    for number, (name, phrase) in enumerate(DESCRIPTIONS.items(), 1):
        type_into(page, f"Name of new class {number}", name)
        type_into(page, f"Description of new class {number}", phrase)
    choose(page.get_by_label("Effort"), "Fast")
    assert_accessible(page)
    press(page, "Run")

    labels = {row["attributes.Message"]: row["label"] for row in downloaded_rows(page, "Excel")}
    assert (list(labels), set(labels.values())) == (TEXTS, set(DESCRIPTIONS))
    assert labels["I forgot my password and cannot sign in"] == "login"
    assert labels["Please refund the payment that I made on Monday"] == "billing"
    assert_accessible(page)


def test_reviewing_a_project(service, visit_everywhere):
    markup = "<img src=x onerror=alert(1)>"
    body = line(12)
    body["nodes"][-1]["label"] = markup
    for at, node in enumerate(body["nodes"]):
        node["attributes"][markup] = f"{markup} is row {at}, and has a long word: {'x' * 90}"
    project = ProjectApi(service.client, body)
    project.label(markup, n5=markup)
    project.label("bo", n5="cat")
    project.train()
    page = visit_everywhere(service.url, f"projects/{project.name}/review")
    type_into(page, "Your name", "ann\n")
    created = give(page, "bird\n")
    undone = give(page, "1")
    press(page, "Undo")
    assert shown_row(page) == undone
    press(page, "Similar rows")
    expect(page.get_by_role("heading", name="Reasons for")).to_be_visible()
    page.keyboard.type("c")
    assert_accessible(page)
    assert page.locator("main img").count() == 0

    page.keyboard.press("Escape")
    press(page, "Conflicts (1)", "link")
    expect(page.get_by_text(f"{markup} said {markup}")).to_be_visible()
    give(page, "cat\n")
    expect_all_saved(page)
    assert history(project, reviewer="ann") == [
        *[(created, "bird"), (undone, markup), (undone, None)],
        ("n5", "cat"),
    ]

    press(page, "Audit", "link")
    choose(page.get_by_label("Precision to prove"), "80%")
    press(page, "Start an audit")
    own = shown_row(page)
    (audit,) = project.items("/audits")
    right = {node: row["label"] for node, row in project.rows().items()}
    others = [{"id": node, "label": right[node]} for node in audit["node_ids"] if node != own]
    answer(service.client.post(f"/v1/audits/{audit['id']}/answers", json={"labels": others}))
    page.reload()
    assert give(page, f"/{right[own]}\n") == own
    expect(page.get_by_role("heading", name="At least")).to_be_visible()
    assert_accessible(page)
    _, content = press_to_download(page, "Download the proven rows (CSV)")
    assert len(content.splitlines()) == 1 + audit["population"]
