"""The main paths by keyboard alone, in both browsers, at the width of a desk and of a phone."""

import openpyxl
from playwright.sync_api import expect

from tests.support.api import PROPAGATE, WAIT, answer
from tests.support.browser import assert_accessible, choose, expect_drawn, press, tab_to, type_into
from tests.support.result_pages import downloaded_rows, shown_count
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
