"""Labelling in a project: what is saved, what is undone, and what is never labelled."""

import csv
import json

import pytest
from playwright.sync_api import expect

from tests.support.api import answer, succeeded_job, two_chains
from tests.support.browser import click
from tests.support.projects import ProjectApi, line
from tests.support.reviewing import (
    expect_all_saved,
    expect_row,
    give,
    history,
    last_steps,
    shown_row,
    sign_in,
)

# Two presses that come so close together that no row could be read between them.
PRESS_TWICE = """() => {
    for (const _ of [1, 2]) {
        document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "1", bubbles: true}));
    }
}"""


@pytest.fixture
def project(service):
    return ProjectApi(service.client, line())


@pytest.fixture
def review(service, visit):
    def open_view(project, view="review", **options):
        page = visit(service.url, f"projects/{project.name}/{view}", **options)
        sign_in(page, "ann")
        return page

    return open_view


def test_only_a_row_that_was_on_the_screen_is_labelled(project, service, visit):
    page, held = visit(service.url, f"projects/{project.name}/review"), []
    page.route("**/queue", lambda route: held.append(route), times=1)
    with page.expect_request("**/queue"):
        sign_in(page, "ann")
    expect(page.locator(".desk .loading")).to_be_visible()
    page.keyboard.type("12\n")
    page.keyboard.down("2")
    held[0].continue_()

    seen = [shown_row(page)]
    page.keyboard.down("2")  # It was down before the row came, so this is a repeat.
    page.keyboard.up("2")
    page.keyboard.down("1")
    seen.append(shown_row(page))
    page.keyboard.down("1")
    page.keyboard.up("1")

    cat = page.get_by_role("button", name="cat", exact=True)
    cat.click()
    seen.append(shown_row(page))
    # However slow a double click is, the system counts its second half as such.
    cat.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect_row(page, seen[-1])

    page.evaluate(PRESS_TWICE)
    assert shown_row(page) not in seen
    expect_all_saved(page)
    assert history(project) == [(node, "cat") for node in seen]


def test_progress_and_undo_outlast_a_reload(project, review):
    page = review(project)
    first = give(page, "bird\n")
    expect(page.get_by_role("button", name="bird")).to_have_attribute("aria-keyshortcuts", "3")
    second, third = give(page, "3"), shown_row(page)
    page.keyboard.press("ArrowRight")
    fourth = shown_row(page)
    expect_all_saved(page)

    page.reload()
    assert shown_row(page) == fourth
    expect(page.get_by_text("30 rows · 5 labelled")).to_be_visible()
    expect(page.get_by_role("button", name="bird")).to_have_attribute("aria-keyshortcuts", "3")
    for node, key in ((third, "ArrowLeft"), (second, "Control+z")):
        page.keyboard.press(key)
        expect_row(page, node)
    page.reload()
    assert [give(page, "DO\n"), shown_row(page)] == [second, third]
    expect_all_saved(page)
    assert history(project) == [(first, "bird"), (second, "bird"), (second, None), (second, "dog")]


def test_two_tabs_lose_no_label_and_store_none_twice(project, review):
    first = review(project, refusals=["unanswered"])
    second = first.context.new_page()
    second.goto(first.url)
    assert shown_row(first) == shown_row(second)

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    first.context.route("**/labels", lose_the_answer)
    given = []
    for page, other in ((first, second), (second, first), (first, second)):
        given.append(give(page, "2"))
        expect_row(other, shown_row(page))
    expect(first.get_by_role("alert")).to_contain_text("3 labels not saved")
    assert last_steps(second) == [(given[1], "dog", "not saved yet")]

    first.context.unroute_all(behavior="wait")
    for page in (first, second):
        page.reload(wait_until="commit")
    for page in (first, second):
        expect_all_saved(page)
    assert history(project) == [(node, "dog") for node in given]


def test_a_refused_label_says_why_and_holds_up_no_other(project, review):
    page = review(project, refusals=[422])
    refusal = {"status": 422, "json": {"code": "unknown_id", "detail": "No such node."}}
    page.route("**/labels", lambda route: route.fulfill(**refusal), times=1)
    refused, taken = give(page, "1"), give(page, "2")
    expect(page.get_by_role("alert")).to_have_text("1 label not saved. No such node.")
    expect(page.locator(".recent .badge")).to_have_text(["saved", "not saved"])
    click(page, "Send again")
    expect_all_saved(page)
    assert history(project) == [(taken, "dog"), (refused, "cat")]


def test_a_conflict_is_settled_and_undo_brings_it_back(project, review):
    project.label("ann", n5="cat")
    project.label("bo", n5="dog")
    page = review(project, "conflicts")
    expect(page.get_by_text("bo said dog")).to_be_visible()
    give(page, "2")
    expect(page.get_by_text("No conflict is left")).to_be_visible()
    expect_all_saved(page)
    assert project.state()["conflicts"] == 0

    page.keyboard.press("ArrowLeft")
    expect_row(page, "n5")
    expect_all_saved(page)
    (conflict,) = project.items("/conflicts")
    opinions = {each["reviewer"]: each["label"] for each in conflict["opinions"]}
    assert opinions == {"ann": "cat", "bo": "dog"}


def test_a_batch_takes_only_the_rows_that_came_into_sight(project, review):
    project.train()
    page = review(project, "review?node=n2", viewport={"width": 1280, "height": 700})
    shown_row(page)
    boxes = page.get_by_role("checkbox")
    click(page, "Similar rows")
    expect(boxes.first).to_be_checked()
    clicked = page.locator(":checked").count()
    give(page, "\n")
    assert last_steps(page)[0][:2] == (f"n2 +{clicked}", "cat")
    page.keyboard.press("ArrowLeft")
    expect_row(page, "n2")
    expect_all_saved(page)
    before = history(project)

    page.keyboard.press("+")
    expect(boxes.first).to_be_checked()
    expect(boxes.last).not_to_be_in_viewport()
    boxes.first.uncheck()
    ticked = page.locator(":checked").evaluate_all("(boxes) => boxes.map((box) => box.value)")
    assert 0 < len(ticked) < boxes.count() - 1
    give(page, "\n")
    expect_all_saved(page)
    assert history(project) == [*before, *((node, "cat") for node in ["n2", *ticked])]

    page.keyboard.press("ArrowLeft")
    expect_row(page, "n2")
    expect_all_saved(page)
    assert project.state()["labeled"] == project.created["labeled"]


def test_a_round_finds_the_suspect_and_a_checked_one_stays_away(project, review):
    labels = {f"n{at}": "cat" if at < 15 else "dog" for at in range(2, 29)}
    project.label("bo", **labels | {"n4": "dog"})
    page = review(project, "suspects")
    expect(page.get_by_text("there has been none yet")).to_be_visible()
    click(page, "Start a round")
    expect(page.locator(".desk")).to_be_focused()
    expect_row(page, "n4")
    expect(page.get_by_text("Models that never saw that label")).to_contain_text("prefer cat")
    expect(page.get_by_role("heading", name="2 neighbours")).to_be_visible()
    expect(page.get_by_role("heading", name="Reasons for")).to_be_visible()
    give(page, "\n")
    expect_all_saved(page)
    page.reload()
    expect(page.locator(".desk:not(:has(.loading))")).not_to_contain_text("Row n4")
    assert history(project, reviewer="ann") == [("n4", "dog")]


def test_an_audit_is_blind_and_ends_with_its_proven_rows(project, review, service):
    job = project.train()
    terms = {"min_confidence": 0, "size": 3}
    audit = answer(service.client.post(f"/v1/jobs/{job['id']}/audits", json=terms), 201)
    models = {node: row["label"] for node, row in project.rows().items()}
    page, asked = review(project, "audit"), []
    page.on("request", lambda request: asked.append(request.url))
    for _ in range(3):
        node = shown_row(page)
        expect(page.locator("article")).not_to_contain_text(models[node])
        page.keyboard.press("Enter")
        give(page, f"{models[node]}\n")
    expect(page.get_by_role("heading", name="of 27 labels are right")).to_be_visible()
    assert not [url for url in asked if "/jobs/" in url]

    low = answer(service.client.get(f"/v1/audits/{audit['id']}"))["low"]
    page.reload()
    expect(page.locator(".proof h2")).to_contain_text(f"At least {int(low * 1000) / 10}%")
    with page.expect_download() as download:
        click(page, "Download the proven rows (CSV)")
    with download.value.path().open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert (len(rows), rows[0]["attributes.size"]) == (27, "2")


def test_an_old_link_makes_a_project_once_and_keeps_unsaved_changes(service, visit):
    job = succeeded_job(service.client, two_chains(name="Old Café links"))
    old_link = f"jobs/{job['id']}/review?node=c"
    page = visit(service.url, old_link)
    changes = [f"graphlabel.changes.{job['id']}", json.dumps([["b", "dog"]])]
    page.evaluate("(item) => localStorage.setItem(...item)", changes)
    click(page, "Start reviewing")
    click(page, "Add to the project")
    sign_in(page, "ann")
    expect(page.get_by_text("It is a test label")).to_be_visible()

    page.goto(f"{service.url}/#/{old_link}")
    expect(page).to_have_url(f"{service.url}/#/projects/old-cafe-links/review?node=c")
    (row,) = answer(service.client.get("/v1/projects/old-cafe-links/history"))["items"]
    assert (row["node_id"], row["label"]) == ("b", "dog")
