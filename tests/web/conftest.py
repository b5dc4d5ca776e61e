import pytest

from tests.support.browser import PATIENCE_MILLISECONDS, chromium


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright runs, no other event loop can start in this thread."""
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """`visit(url, path)` opens the page. A console error or a request elsewhere fails the test.

    Chromium logs every 4xx answer as an error, so a test names the `refusals` that it expects.
    """
    faults = []

    def open_page(url, path="", refusals=(), **options):
        def on_console(message):
            is_expected = any(f"status of {status}" in message.text for status in refusals)
            if message.type in {"error", "warning"} and not is_expected:
                faults.append(message.text)

        def on_request(request):
            if not request.url.removeprefix("blob:").startswith(f"{url}/"):
                faults.append(f"A request to {request.url}")

        page = browser.new_context(**options).new_page()
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        page.on("console", on_console)
        page.on("request", on_request)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.goto(f"{url}/#/{path}")
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert faults == []
