"""Tags on the page: the upload, a job's results, and review."""

import itertools

import pytest
from playwright.sync_api import expect

from tests.support.api import answer, succeeded_job
from tests.support.browser import assert_accessible, click, expect_drawn, fact, press
from tests.support.projects import ProjectApi
from tests.support.reviewing import expect_all_saved, expect_row, give, shown_row, sign_in

MARKUP = "<img src=x onerror=alert(1)>"
PHONE = {"width": 400, "height": 800}
TAGS = [MARKUP, "billing", "login"]
SIGNS = list(itertools.product([0, 1], repeat=3))


def tags_of(number):
    return list(itertools.compress(TAGS, SIGNS[number % 8]))


def tagged(nodes, labelled):
    """Each column tells of one tag. The last labelled nodes have test labels."""
    rows = [
        {"id": f"n{n}", "attributes": dict(zip("abc", SIGNS[n % 8], strict=True))}
        for n in range(nodes)
    ]
    for n, row in enumerate(rows[:labelled]):
        row |= {"label": tags_of(n), "split": "test" if n >= 64 else "train"}
    return {"nodes": rows}


@pytest.fixture(scope="module")
def tag_job(service):
    return succeeded_job(service.client, tagged(104, 80) | {"spec": {"effort": "fast"}})


def ticked(page):
    return page.locator(".toggle:has(:checked) .chip")


def sent_lists(project, reviewer):
    return [(row["node_id"], row["labels"]) for row in project.items("/history", reviewer=reviewer)]


def test_labels_that_look_like_tags_are_split_by_one_press(api, visit):
    rows = (f"n{n},{n % 5},{';'.join(tags_of(n)) or '[]'}" for n in range(24))
    content = "\n".join(["id,size,label", *rows]).encode()
    page = visit(api.url, "new", viewport=PHONE)
    page.locator("input[type=file]").set_input_files(
        {"name": "tickets.csv", "mimeType": "", "buffer": content}
    )
    expect(page.get_by_text("look like lists of tags")).to_contain_text("the menu Tags")
    press(page, "Read them as tags")
    expect(fact(page, "Tags")).to_have_text("3")
    assert_accessible(page)
    press(page, "Run")
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    (dataset,) = answer(api.client.get("/v1/datasets"))["items"]
    assert (dataset["classes"], dataset["label_separator"]) == (TAGS, ";")


def test_a_job_s_figures_and_rows_are_by_tag(service, visit, tag_job):
    page = visit(service.url, f"jobs/{tag_job['id']}", viewport=PHONE)
    expect(page.locator(".headline")).to_contain_text("% micro-F1")
    expect(page.get_by_role("heading", name="Tag by tag")).to_be_visible()
    expect(page.get_by_text("What is taken for what")).to_have_count(0)
    assert_accessible(page)

    press(page, "billing", "link")
    page.locator("select[name=rows]").select_option("given")
    expect(page.locator(".total")).to_have_text("40 rows")
    row = page.get_by_role("row").filter(has=page.get_by_role("link", name="n7", exact=True))
    expect(row.locator(".chip")).to_have_text(TAGS)
    assert_accessible(page)
    assert page.locator("main img").count() == 0
    page.locator("select[name=label]").select_option(label="No tags")
    expect(page.locator(".total")).to_have_text("10 rows")
    click(page, "Find a tag", "link")
    expect_drawn(page, "Precision against recall")


def test_keys_toggle_tags_and_enter_confirms_the_list(service, visit, tag_job):
    project = ProjectApi(service.client, job_id=tag_job["id"])
    project.label("bo", n90=["billing", "login"])
    project.label("cy", n90=["billing"])
    page = visit(service.url, f"projects/{project.name}/review?node=n3", viewport=PHONE)
    sign_in(page, "ann")
    expect(ticked(page)).to_have_text(["billing", "login"])
    assert_accessible(page)
    assert give(page, "23\n") == "n3"
    expect(page.locator(".recent li")).to_have_text("n3no tagssaved")

    page.keyboard.press("ArrowLeft")
    expect_row(page, "n3")
    expect(page.get_by_text("You took back no tags")).to_be_visible()
    give(page, "refund\n1\n")
    expect_all_saved(page)

    press(page, "Conflicts (1)", "link")
    expect_row(page, "n90")
    expect(ticked(page)).to_have_text(["billing"])
    shown_row(page)
    press(page, "login bo", "checkbox", "Space")
    give(page, "\n")
    expect_all_saved(page)
    assert sent_lists(project, "ann") == [
        *[("n3", []), ("n3", None), ("n3", [MARKUP, "refund"])],
        ("n90", ["billing", "login"]),
    ]
    assert project.state()["conflicts"] == 0

    terms = {"min_confidence": 0, "size": 2, "project": project.name}
    audit = answer(service.client.post(f"/v1/jobs/{tag_job['id']}/audits", json=terms), 201)
    press(page, "Audit", "link")
    expect(page.get_by_text("0 of 2 answered")).to_be_visible()
    expect(ticked(page)).to_have_count(0)
    answers = {give(page, "\n"): [], give(page, "2\n"): ["billing"]}
    expect(fact(page, "Checked")).to_have_text("2")
    sample = answer(service.client.get(f"/v1/audits/{audit['id']}/sample"))["items"]
    assert {row["node_id"]: row["labels"] for row in sample} == answers


def test_many_tags_are_found_by_name_before_there_is_a_model(service, visit):
    body = tagged(6, 0)
    body["nodes"][0]["label"] = [f"topic {n:02}" for n in range(30)]
    project = ProjectApi(service.client, body, spec={})
    page = visit(service.url, f"projects/{project.name}/review")
    sign_in(page, "ann")
    first = give(page, "topic 27\ntopic 03\ntopic 11\ntopic 03\n\n")
    # The tags that were used last have the keys.
    second = give(page, "2\n")
    expect_all_saved(page)
    assert sent_lists(project, "ann") == [(first, ["topic 11", "topic 27"]), (second, ["topic 27"])]
