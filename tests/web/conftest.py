import contextlib

import pytest

from tests.support.api import succeeded_job
from tests.support.browser import PATIENCE_MILLISECONDS, browsers
from tests.support.idle import serving_without_worker
from tests.support.result_pages import tickets

WINDOWS = [(name, width) for name in ("chromium", "firefox") for width in (1280, 400)]


@pytest.fixture
def api(tmp_path):
    """An empty service with no worker, so that jobs stay queued."""
    with serving_without_worker(tmp_path) as api:
        api.url = str(api.client.base_url)
        yield api


@pytest.fixture(scope="session")
def ticket_job(service):
    """A job of the method `auto`, with enough labels for an estimate."""
    return succeeded_job(service.client, tickets())


@pytest.fixture(scope="module")
def browser_named():
    """For one module only: while Playwright runs, no other event loop can start in this thread."""
    with browsers() as browser_named:
        yield browser_named


@pytest.fixture(scope="module")
def browser(browser_named):
    return browser_named("chromium")


@pytest.fixture
def visit(browser):
    """`visit(url, path)` opens the page. A console error or a request elsewhere fails the test.

    Chromium logs every 4xx answer as an error, so a test names the `refusals` that it expects.
    The refusal "unanswered" stands for requests that the test cuts off.
    """
    with _visits(browser) as open_page:
        yield open_page


@pytest.fixture(params=WINDOWS, ids=lambda window: "{}-{}".format(*window))
def visit_everywhere(request, browser_named):
    """As `visit`, but the test runs in both browsers, at the width of a desk and of a phone."""
    name, width = request.param
    with _visits(browser_named(name), viewport={"width": width, "height": 800}) as open_page:
        yield open_page


@contextlib.contextmanager
def _visits(browser, **usual_options):
    faults = []

    def open_page(url, path="", refusals=(), **options):
        expected = [
            "net::ERR_" if refusal == "unanswered" else f"status of {refusal}"
            for refusal in refusals
        ]

        def on_console(message):
            is_expected = any(words in message.text for words in expected)
            if message.type in {"error", "warning"} and not is_expected:
                faults.append(message.text)

        def on_request(request):
            if not request.url.removeprefix("blob:").startswith(f"{url}/"):
                faults.append(f"A request to {request.url}")

        context = contexts.enter_context(browser.new_context(**usual_options | options))
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        page.on("console", on_console)
        page.on("request", on_request)
        page.on("pageerror", lambda error: faults.append(error.stack or error.message))
        # The first listener turns interception on without waiting for it, so a key could beat it.
        page.on("filechooser", lambda chooser: None)
        page.goto(f"{url}/#/{path}")
        return page

    with contextlib.ExitStack() as contexts:
        yield open_page
    assert faults == []
