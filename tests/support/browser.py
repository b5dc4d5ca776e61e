"""The system's Chromium, driven by Playwright."""

import contextlib
import shutil

from playwright.sync_api import expect, sync_playwright

from tests.support.processes import find_program

PATIENCE_MILLISECONDS = 90_000  # A worker's first job compiles kernels.
_HEADLESS = "chromium-headless-shell"
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

expect.set_options(timeout=PATIENCE_MILLISECONDS)


@contextlib.contextmanager
def chromium():
    """Its headless build opens pages much sooner, so the whole browser is only second choice."""
    program = shutil.which(_HEADLESS) or find_program("chromium", _HEADLESS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_OFFLINE)


def expect_drawn(page, name):
    """Wait until the chart that screen readers know as `name` has been painted."""
    expect(page.get_by_role("img", name=name).locator("canvas").first).to_be_visible()


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def fact(page, name):
    """The figure under the caption `name`."""
    return page.locator(f"dt:text-is('{name}') + dd")
