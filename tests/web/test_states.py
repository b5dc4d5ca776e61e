"""An empty service, keys, refusals and outages. There is no worker, so jobs stay queued."""

import pytest
from playwright.sync_api import expect

from graphlabel.store import Role
from tests.support.api import answer, two_chains
from tests.support.browser import click, fact


def test_an_empty_service_offers_the_example_and_a_job_can_be_cancelled(api, visit):
    page = visit(api.url)
    click(page, "Try the example", "link")
    expect(fact(page, "Nodes")).to_have_text("34")
    page.get_by_label("Target precision").select_option("90%")
    page.get_by_text("More settings").click()
    page.get_by_label("Any fields of the spec").fill('{"seed": 7}')
    click(page, "Run")
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    (job,) = answer(api.client.get("/v1/jobs"))["items"]
    assert (job["spec"]["target_precision"], job["spec"]["seed"]) == (0.9, 7)

    click(page, "Jobs", "link")
    row = page.get_by_role("listitem").filter(has_text="Karate club")
    row.get_by_role("button", name="Cancel").press("Enter")
    expect(row).to_contain_text("Canceled")

    click(page, "Karate club", "link")
    page.once("dialog", lambda dialog: dialog.accept())
    click(page, "Delete")
    expect(page.get_by_text("There are no jobs yet")).to_be_visible()


def test_progress_moves_without_losing_a_click(api, visit):
    job = answer(api.client.post("/v1/label", json=two_chains()), 202)
    claim = api.store.queue.claim("worker")
    page = visit(api.url)
    page.locator(f"a[href='#/jobs/{job['id']}']").hover()
    page.mouse.down()
    api.store.queue.renew(claim.attempt, "consistency_mlp", 0.5)
    expect(page.get_by_text("Consistency MLP · 50%")).to_be_visible()
    page.mouse.up()
    expect(page.get_by_role("heading", name="Labelling…")).to_be_visible()


def test_the_page_asks_for_a_key_that_is_good_enough(api, visit):
    reader, writer = (api.store.keys.create(role.name, role) for role in (Role.READ, Role.WRITE))
    page = visit(api.url, refusals=[401, 403])

    def give(key, reason):
        expect(page.get_by_role("dialog")).to_contain_text(reason)
        page.keyboard.type(f"{key}\n")

    give("wrong", "needs a key")
    give(reader, "unknown or revoked")
    click(page, "Try the example", "link")
    give(writer, "may write")
    expect(fact(page, "Nodes")).to_have_text("34")

    click(page, "Jobs", "link")
    click(page, "Forget key")
    click(page, "Not now")
    expect(page.get_by_role("alert")).to_contain_text("needs a key")


def test_progress_goes_on_once_a_declined_key_is_given(api, visit):
    job = answer(api.client.post("/v1/label", json=two_chains()), 202)
    page = visit(api.url, f"jobs/{job['id']}", refusals=[401])
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    key = api.store.keys.create("reader", Role.READ)
    click(page, "Not now")
    api.store.queue.claim("worker")
    click(page, "Enter a key")
    page.get_by_label("API key", exact=True).fill(key)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Labelling…")).to_be_visible()


def test_a_wrong_address_says_so(api, visit):
    page = visit(api.url, "jobs/nothing", refusals=[404])
    expect(page.get_by_role("alert")).to_contain_text("There is no job")
    page.goto(f"{api.url}/#/elsewhere")
    expect(page.get_by_text("There is no such page")).to_be_visible()


def test_the_list_outlasts_an_outage(api, browser):
    with browser.new_context() as context:
        page = context.new_page()
        page.clock.install()
        page.goto(api.url)
        expect(page.get_by_text("There are no jobs yet")).to_be_visible()
        for is_offline in (True, False):
            context.set_offline(is_offline)
            page.clock.fast_forward(5000)
            expect(page.get_by_text("The service did not answer")).to_be_visible(visible=is_offline)


def test_the_policy_allows_no_other_source_and_no_markup_from_text(api, browser):
    for path in ("/", "/static/index.html"):
        policy = api.client.get(path).headers["content-security-policy"]
        sources = {word for rule in policy.split("; ") for word in rule.split()[1:]}
        assert "default-src 'none'" in policy
        assert sources == {"'none'", "'self'", "'script'", "default"}
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(api.url)
        with pytest.raises(Exception, match="TrustedHTML"):
            page.evaluate("document.body.innerHTML = '<b>markup</b>'")
