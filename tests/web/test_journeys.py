"""What people do on the page, in Chromium, against a service with a worker."""

import csv

import pytest
from playwright.sync_api import expect

from tests.support.api import PROPAGATE, WAIT, answer, form, succeeded_job, two_chains
from tests.support.browser import click, expect_drawn, fact
from tests.support.reviewing import expect_row, give, sign_in
from tests.support.texts import DESCRIPTIONS, tickets_body

MARKUP = "<img src=x onerror=alert(1)>"
TABS = ("Overview", "Labels", "Map", "Training", "Review")


def open_tab(page, name):
    click(page, name, "link")
    expect(page.get_by_role("link", name=name, exact=True)).to_have_attribute(
        "aria-current", "page"
    )
    expect(page.locator(".loading")).to_have_count(0)


def downloaded_rows(page, button):
    with page.expect_download() as download:
        click(page, button)
    assert download.value.suggested_filename.endswith(".csv")
    with download.value.path().open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def books(shared, tmp_path):
    """Gephi's export of political books, with the ideology kept for every third book."""
    folder = shared / "samples" / "gephi_polbooks"
    header, *rows = (folder / "political-books-nodes.csv").read_text().splitlines()
    rows = [row[: row.rindex(",") + 1] if index % 3 else row for index, row in enumerate(rows)]
    (tmp_path / "political-books-nodes.csv").write_text("\n".join([header, *rows]))
    return [folder / "political-books-edges.csv", tmp_path / "political-books-nodes.csv"]


def test_from_files_to_a_corrected_download(service, visit, books):
    page = visit(service.url, "new")
    page.locator("input[type=file]").set_input_files(books)
    expect(page.get_by_text("Nothing is labelled yet")).to_be_visible()
    page.get_by_label("Role of political_ideology").select_option("label")
    expect(fact(page, "Train labels")).to_have_text("35")
    page.get_by_label("Effort").select_option("fast")
    click(page, "Run")

    expect(page.locator(".headline")).to_contain_text("estimated accuracy")
    expect(page.locator(".headline")).to_contain_text("Always answering the largest class")
    expect(page.get_by_role("heading", level=1)).to_have_text("political-books")
    expect_drawn(page, "Precision against coverage")
    expect_drawn(page, "Accuracy by stage")
    open_tab(page, "Map")
    for name in ("Input", "After the first stage", "Final output"):
        expect_drawn(page, f"Map: {name}")

    open_tab(page, "Review")
    click(page, "Start reviewing")
    sign_in(page, "ann")
    expect(page.get_by_text("The model says")).to_be_visible()
    suggested = give(page, "/liberal\n")
    click(page, "Suspects", "link")
    expect(page.get_by_text("Models that never saw that label give it")).to_be_visible()
    kept = page.locator("button.choice.primary bdi").inner_text()
    corrected = "neutral" if kept != "neutral" else "liberal"
    doubtful = give(page, f"{corrected}\n")
    with page.expect_response("**/rounds") as started:
        click(page, "Start a round")
    page.goto(f"{service.url}/#/jobs/{started.value.json()['id']}")

    expect(fact(page, "Labels given")).to_have_text("36")
    rows = downloaded_rows(page, "Download CSV")
    given = {row["node_id"]: row["label"] for row in rows if row["source"] == "given"}
    assert (len(rows), given[doubtful], given[suggested]) == (105, corrected, "liberal")

    click(page, "Compare methods", "link")
    cells = page.get_by_role("row", name="Train labels").get_by_role("cell")
    expect(cells).to_have_text(["Train labels", "36", "35"])


def test_markup_stays_text_on_every_screen_of_a_phone(service, visit):
    long_name = "__proto__" + "x" * 150
    body = two_chains(MARKUP, long_name, name=MARKUP)
    body["nodes"].append({"id": f"{MARKUP}&?#", "features": [1, 0]})
    body["edges"].append(["a", f"{MARKUP}&?#"])
    for node in body["nodes"]:
        first, second = node["features"]
        node["features"] = {MARKUP: [first, second], "other": [second, first]}
    spec = {"method": "co_gcn", "neighbors": 2, "model": {"epochs": 20}}
    job = succeeded_job(service.client, body | {"spec": spec})
    page = visit(service.url, viewport={"width": 360, "height": 740})

    def check():
        expect(page.get_by_text(MARKUP).first).to_be_visible()
        assert page.locator("main img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360

    check()
    page.locator(f"a[href='#/jobs/{job['id']}']").click()
    expect_drawn(page, "Confusion matrix")
    page.get_by_role("img", name="Confusion matrix").hover(position={"x": 190, "y": 30})
    expect(page.locator(".tooltip")).to_contain_text(f"True class: {MARKUP}")
    for tab in TABS:
        open_tab(page, tab)
        check()
    open_tab(page, "Training")
    for name in ("View weights, hidden", "Laplacian distances", f"Training curve, View {MARKUP}"):
        expect_drawn(page, name)

    open_tab(page, "Labels")
    page.get_by_role("searchbox").fill("&?#")
    expect(page.locator("tbody tr")).to_have_count(1)
    assert [row["node_id"] for row in downloaded_rows(page, "Download CSV")] == [f"{MARKUP}&?#"]
    click(page, f"{MARKUP}&?#", "link")
    click(page, "Start reviewing")
    sign_in(page, MARKUP)
    expect_row(page, f"{MARKUP}&?#")
    check()
    page.goto(f"{service.url}/#/jobs/{job['id']}")
    click(page, "Compare methods", "link")
    expect(page.get_by_role("cell", name="Test labels")).to_be_visible()
    check()


def test_an_uploaded_pseudo_label_is_not_given_until_it_is_confirmed(service, visit):
    upload = form(
        edges="source,target\na,b\nx,y\n",
        labels="id,label,source\na,cat,given\nb,cat,pseudo\nx,dog,given\n",
        spec=PROPAGATE,
    )
    job = answer(service.client.post("/v1/label", **upload, headers=WAIT))
    page = visit(service.url, f"jobs/{job['id']}")
    page.goto(f"{page.url}/review?node=b")
    click(page, "Start reviewing")
    sign_in(page, "ann")
    expect(page.get_by_text("uploaded with the pseudo-label cat")).to_be_visible()
    give(page, "\n")
    expect(page.get_by_text("3 labelled by people")).to_be_visible()


def test_a_job_without_labels_claims_no_accuracy_and_offers_its_classes(service, visit):
    spec = {"effort": "fast", "class_descriptions": DESCRIPTIONS}
    job = succeeded_job(service.client, tickets_body(labeled=False) | {"spec": spec})
    page = visit(service.url, f"jobs/{job['id']}")
    expect(page.locator(".headline")).to_contain_text("label a few nodes under Review")
    expect(fact(page, "Classes")).to_have_text("2")
    open_tab(page, "Review")
    click(page, "Start reviewing")
    sign_in(page, "ann")
    expect(page.locator("button.choice .chip")).to_contain_text(list(DESCRIPTIONS))
