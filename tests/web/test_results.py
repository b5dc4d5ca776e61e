"""A job's results: its counts, its filters, its evidence, and many classes."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.api import PROPAGATE, WAIT, answer, form, succeeded_job, two_chains
from tests.support.browser import assert_accessible, click, expect_drawn, fact
from tests.support.result_pages import FORMATS, MARKUP, downloaded_rows, shown_count, tickets


def rows_of(service, job, **query):
    query |= {"keep_given": True, "probabilities": True, "limit": 1000}
    return answer(service.client.get(f"/v1/jobs/{job['id']}/labels", params=query))["items"]


def test_for_any_filter_each_format_has_the_rows_that_were_counted(service, visit, ticket_job):
    every = rows_of(service, ticket_job)
    filters = {
        "label=café&max_confidence=0.9": lambda row: (
            row["label"] == "café" and row["confidence"] <= 0.9
        ),
        "rows=new&min_confidence=0.6&sort=confidence": lambda row: (
            row["given_label"] is None and row["confidence"] >= 0.6
        ),
        "sort=-probabilities.rare&min_probability=0.2": lambda row: (
            row["probabilities"]["rare"] >= 0.2
        ),
        "q=nothing": lambda row: False,
    }
    page = visit(service.url)
    for query, passes in filters.items():
        wanted = sorted(row["node_id"] for row in every if passes(row))
        assert wanted or query == "q=nothing"
        page.goto(f"{service.url}/#/jobs/{ticket_job['id']}/labels?{query}")
        expect(page.locator(".total")).to_have_text(re.compile(f"^{len(wanted)} rows?$"))
        for name in FORMATS:
            assert sorted(row["node_id"] for row in downloaded_rows(page, name)) == wanted


def test_filters_and_the_page_survive_back_and_a_shared_link(service, visit, ticket_job):
    page = visit(service.url, f"jobs/{ticket_job['id']}/labels")
    page.get_by_role("searchbox").fill("  1000000  ")
    page.get_by_label("Confidence from").fill("40.7")
    page.get_by_label("Order").select_option("Least sure first")
    page.get_by_role("combobox", name="Rows").select_option("Labelled by the model")
    total = len(rows_of(service, ticket_job, unlabeled=True, min_confidence=0.407))
    expect(page.locator(".total")).to_have_text(f"{total} rows")
    click(page, "Next")
    expect(page.get_by_text("Page 2 of")).to_be_visible()
    link, shown = page.url, page.locator("tbody").text_content()
    assert "It's $(" in shown

    click(page, "Projects", "link")
    expect(page.locator(".total")).to_have_count(0)
    page.go_back()
    for each in (page, visit(service.url, link.partition("#/")[2])):
        expect(each.get_by_text("Page 2 of")).to_be_visible()
        expect(each.get_by_label("Confidence from")).to_have_value("40.7")
        assert (shown_count(each), each.locator("tbody").text_content()) == (total, shown)


def test_the_slider_counts_its_file_which_keeps_every_given_label(service, visit, ticket_job):
    page = visit(service.url, f"jobs/{ticket_job['id']}")
    expect(page.locator(".outcome")).to_contain_text("the 80 that you labelled, and 160 new")
    expect(page.locator(".headline")).to_contain_text("Always answering the largest class")
    page.get_by_role("slider").fill("9")
    promised = shown_count(page)
    page.reload()
    rows = downloaded_rows(page, "Excel")
    assert 80 < promised == shown_count(page) == len(rows) < 240
    given = {row["node_id"]: row["label"] for row in rows if row["source"] == "given"}
    assert given == {node["id"]: node["label"] for node in tickets()["nodes"][:80]}
    assert all(row["attributes.message"].startswith("It's") for row in rows)


def test_a_dragged_threshold_leads_to_the_rows_above_it(service, visit, ticket_job):
    page = visit(service.url, f"jobs/{ticket_job['id']}/find")
    expect(page.get_by_label("Class")).to_have_value("rare")
    expect_drawn(page, "Precision against recall")
    before, box = shown_count(page), page.get_by_role("img", name="Precision").bounding_box()
    page.mouse.move(box["x"] + 100, box["y"] + 30)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 20, box["y"] + 180, steps=8)
    page.mouse.up()
    promised = shown_count(page)
    assert promised > before
    click(page, "See these rows", "link")
    expect(page.locator(".total")).to_have_text(f"{promised} rows")
    chances = [row["probabilities.rare"] for row in downloaded_rows(page, "Parquet")]
    assert (len(chances), chances) == (promised, sorted(chances, reverse=True))


def test_a_chart_may_be_redrawn_or_left_under_its_tooltip(service, visit, ticket_job):
    page = visit(service.url, f"jobs/{ticket_job['id']}")
    expect_drawn(page, "Confusion matrix")
    matrix = page.get_by_role("img", name="Confusion matrix")
    matrix.hover(position={"x": 220, "y": 30})
    expect(matrix.locator(".tooltip")).to_contain_text(f"True class: {MARKUP}")
    assert page.locator("main img").count() == 0

    curve = page.get_by_role("img", name="Precision against coverage")
    for x in (200, 210, 220):
        curve.hover(position={"x": x, "y": 80})
        page.get_by_role("slider").press("ArrowLeft")
        page.set_viewport_size({"width": 1000 + x, "height": 720})
    curve.hover(position={"x": 230, "y": 80})
    page.evaluate("location.hash += '&again'")
    expect(page.locator(".tooltip:visible")).to_have_count(0)


def test_a_test_label_is_shown_and_kept_where_the_model_differs(service, visit):
    body = two_chains()
    body["nodes"][2]["label"] = "dog"
    job = succeeded_job(service.client, body)
    page = visit(service.url, f"jobs/{job['id']}/labels")
    row = page.get_by_role("row").filter(has=page.get_by_role("link", name="c", exact=True))
    expect(row).to_contain_text("dogGiven, as a test label")
    page.get_by_label("Keep uploaded").uncheck()
    expect(row).to_contain_text("catPredicted, but its test label is dog")


@pytest.mark.parametrize("spec", [PROPAGATE, {"effort": "fast"}], ids=["tested", "estimated"])
def test_no_accuracy_is_claimed_without_evidence(service, visit, spec):
    job = succeeded_job(service.client, two_chains() | {"spec": spec})
    page = visit(service.url, f"jobs/{job['id']}")
    expect(page.locator(".headline")).to_contain_text("of 2 test labels right, which is too few")
    expect(page.locator(".outcome")).to_contain_text("the 4 that you labelled, and 2 new")
    assert "%" not in page.locator(".headline").inner_text() + page.locator(".outcome").inner_text()
    click(page, "Jobs", "link")
    row = page.get_by_role("listitem").filter(has=page.locator(f"[href='#/jobs/{job['id']}']"))
    expect(row).to_contain_text("Succeeded")


def test_150_long_class_names_leave_the_figures_and_the_worst_pair_in_view(service, visit):
    names = [f"{number} {MARKUP} {'x' * 60}" for number in range(150)]
    nodes = [{"id": f"a{at}", "label": name} for at, name in enumerate(names)]
    nodes += [{"id": f"b{at}", "label": names[at % 150], "split": "test"} for at in range(300)]
    taken_for = {7: 8, 157: 8, 20: 3}
    edges = [[f"b{at}", f"a{taken_for.get(at, at % 150)}"] for at in range(300)]
    job = succeeded_job(service.client, {"nodes": nodes, "edges": edges})
    page = visit(service.url, f"jobs/{job['id']}", viewport={"width": 400, "height": 800})
    classes, pairs = (page.locator(".classes").nth(index) for index in (0, 1))
    expect(pairs.locator("tbody tr").first.get_by_role("cell")).to_have_text(
        [names[7], names[8], "2 (100%)"]
    )
    expect(classes.locator("tbody tr").first).to_contain_text(names[7])
    for scroller in page.locator(".classes .scroll").all():
        assert scroller.evaluate("(each) => each.scrollWidth - each.clientWidth") == 0
    assert_accessible(page)
    click(page, "Show all 150")
    expect(classes.locator("tbody tr")).to_have_count(150)


def test_compare_ranks_only_jobs_on_the_same_labels_and_counts_real_ones(service, visit):
    first = succeeded_job(service.client, tickets(spec=PROPAGATE))
    pseudo = {"id": str(10**18 + 100), "label": "café", "source": "pseudo"}
    retested = {"id": str(10**18 + 101), "label": "café", "split": "test"}
    url = f"/v1/datasets/{first['dataset_id']}/labels"
    changed = answer(service.client.post(url, json={"labels": [pseudo, retested]}), 201)
    again = {"dataset_id": changed["id"], "spec": PROPAGATE}
    jobs = [answer(service.client.post("/v1/jobs", json=again, headers=WAIT), 202) for _ in "ab"]
    accuracies = {first["id"]: 0.99, jobs[0]["id"]: 0.8196, jobs[1]["id"]: 0.8204}

    def with_set_figures(route):
        metrics, accuracy = route.fetch().json(), accuracies[route.request.url.split("/")[-2]]
        row = metrics["stages"][0] | {"split": "test", "accuracy": accuracy}
        stages = [row | {"stage": "first"}, row | {"stage": "final"}]
        stages.append(row | {"stage": "second", "accuracy": 0.8474})
        route.fulfill(json=metrics | {"stages": stages})

    def cells(name):
        return page.get_by_role("row", name=re.compile(f"^{name}")).get_by_role("cell")

    page = visit(service.url)
    page.route("**/jobs/*/metrics", with_set_figures)
    page.goto(f"{service.url}/#/datasets/{changed['id']}")
    name = "Accuracy on test labels"
    expect(cells(name)).to_have_text([name, "82.0%", "82.0%", "99.0%"])
    expect(cells("Train labels")).to_have_text(["Train labels", "60", "60", "60"])
    expect(cells("Pseudo-labels")).to_have_text(["Pseudo-labels", "1", "1", "0"])
    accuracies[jobs[1]["id"]] = 0.83
    page.reload()
    expect(cells(name)).to_have_text([name, "83.0% best", "82.0%", "99.0%"])
    page.goto(f"{service.url}/#/jobs/{jobs[0]['id']}")
    expect(page.get_by_text("The second stage gained 2.7 points")).to_be_visible()

    click(page, "Compare methods", "link")
    expect(cells(name)).to_have_count(4)
    page.unroute_all(behavior="wait")
    page.get_by_role("combobox", name="Method").select_option("label_propagation")
    click(page, "Run")
    expect(page.locator("header p.muted").first).to_contain_text("Label propagation · ")
    on_changed = answer(service.client.get("/v1/jobs", params={"dataset_id": changed["id"]}))
    assert len(on_changed["items"]) == 3


def test_an_uploaded_pseudo_label_does_not_count_as_given(service, visit):
    upload = form(
        edges="source,target\na,b\nx,y\n",
        labels="id,label,source\na,cat,given\nb,cat,pseudo\nx,dog,given\n",
        spec=PROPAGATE,
    )
    job = answer(service.client.post("/v1/label", **upload, headers=WAIT))
    page = visit(service.url, f"jobs/{job['id']}")
    expect(fact(page, "Labels given")).to_have_text("2")
    expect(page.locator(".outcome")).to_contain_text("the 2 that you labelled, and 2 new")
