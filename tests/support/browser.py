"""The system's Chromium and Firefox, driven by Playwright, and ways to use a page in them."""

import contextlib
import functools
import os
import shutil
import tempfile
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support.processes import find_program, wait_until

PATIENCE_MILLISECONDS = 90_000  # A worker's first job compiles kernels.
_MOST_TAB_STOPS = 200
_HEADLESS = "chromium-headless-shell"
_CHROMIUM_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Playwright itself turns off updates, telemetry and safe browsing.
_FIREFOX_OFFLINE = {
    "network.dns.disabled": True,  # Tests use addresses, so no name need be looked up.
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "browser.region.network.url": "",
    "browser.region.update.enabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "toolkit.telemetry.unified": False,
}
# Spare processes and the browser's own pages cost seconds, and no test uses them.
_FIREFOX_LEAN = {
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.newtab.preload": False,
    "browser.ml.enable": False,
    "browser.download.alwaysOpenPanel": False,  # It would take the keyboard.
    "browser.download.panel.shown": True,
}
# The key that brings the focus nearer to an element, or null once it is there.
_KEY_TOWARDS = """(element) => {
    const focused = document.activeElement;
    if (focused === element) return null;
    const isBehind = focused.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_PRECEDING;
    return isBehind ? "Shift+Tab" : "Tab";
}"""

_firefox_downloads = {}  # The folder of each running Firefox.

expect.set_options(timeout=PATIENCE_MILLISECONDS)


@contextlib.contextmanager
def browsers():
    """Gives a function from "chromium" or "firefox" to that browser, started on first use."""
    with sync_playwright() as playwright, contextlib.ExitStack() as started:
        launchers = {"chromium": _launch_chromium, "firefox": _launch_firefox}
        yield functools.cache(lambda name: started.enter_context(launchers[name](playwright)))


@contextlib.contextmanager
def chromium():
    with browsers() as browser_named:
        yield browser_named("chromium")


def _launch_chromium(playwright):
    """Its headless build opens pages much sooner, so the whole browser is only second choice."""
    program = shutil.which(_HEADLESS) or find_program("chromium", _HEADLESS)
    return playwright.chromium.launch(executable_path=program, args=_CHROMIUM_OFFLINE)


@contextlib.contextmanager
def _launch_firefox(playwright):
    """The channel makes Playwright speak WebDriver BiDi, which a stock Firefox understands."""
    with (
        tempfile.TemporaryDirectory() as downloads,
        playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=shutil.which("firefox-esr") or find_program("firefox", "firefox-esr"),
            downloads_path=downloads,
            firefox_user_prefs=_FIREFOX_OFFLINE | _FIREFOX_LEAN,
            # Without this, a release of Firefox ignores services.settings.server.
            env=os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},
        ) as browser,
    ):
        _firefox_downloads[browser] = Path(downloads)
        yield browser
        del _firefox_downloads[browser]


def expect_drawn(page, name):
    """Wait until the chart that screen readers know as `name` has been painted."""
    expect(page.get_by_role("img", name=name).locator("canvas").first).to_be_visible()


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def fact(page, name):
    """The figure under the caption `name`."""
    return page.locator(f"dt:text-is('{name}') + dd")


def tab_to(control):
    """Bring the focus to a locator's element with Tab and Shift+Tab alone."""
    expect(control).to_be_visible()
    for _ in range(_MOST_TAB_STOPS):
        key = control.evaluate(_KEY_TOWARDS)
        if key is None:
            return
        control.page.keyboard.press(key)
    raise AssertionError(f"The keyboard does not reach {control}")


def press(page, name, role="button", key="Enter"):
    """Tab to a control and press it. `page` may be a locator, to look only inside it."""
    control = page.get_by_role(role, name=name, exact=True)
    expect(control).to_be_enabled()
    tab_to(control)
    control.page.keyboard.press(key)


def type_into(page, label, text):
    """Tab to a field and type over what it holds. A line break in `text` presses Enter."""
    control = page.get_by_label(label, exact=True)
    tab_to(control)
    control.page.keyboard.press("Control+a")
    control.page.keyboard.type(text)


def choose(menu, option):
    """Tab to a `select`, and move to the option with that text by the arrow keys."""
    tab_to(menu)
    names = menu.locator("option").all_text_contents()
    steps = names.index(option) - menu.evaluate("(menu) => menu.selectedIndex")
    for _ in range(abs(steps)):
        menu.page.keyboard.press("ArrowDown" if steps > 0 else "ArrowUp")
    expect(menu.locator("option:checked")).to_have_text(option)


def press_to_download(page, name):
    """Press a button, and give the name and the bytes of the file that the browser then saves."""
    folder = _firefox_downloads.get(page.context.browser)
    if folder is None:
        with page.expect_download() as download:
            press(page, name)
        return download.value.suggested_filename, download.value.path().read_bytes()
    # Playwright announces no download of a blob in Firefox, which saves it all the same.
    press(page, name)

    def saved():
        page.wait_for_timeout(50)  # Lets Playwright handle the page's events.
        files = list(folder.iterdir())
        is_whole = len(files) == 1 and files[0].suffix != ".part" and files[0].stat().st_size
        return is_whole and files[0]

    file = wait_until(saved, f"the file of {name}", PATIENCE_MILLISECONDS / 1000)
    content = file.read_bytes()
    file.unlink()
    return file.name, content


def assert_accessible(page):
    """The screen has no serious finding of axe-core, and fits the window's width."""
    expect(page.locator(".loading")).to_have_count(0)
    findings = [
        f"{violation['id']}: {node['html'][:200]}\n{node['failureSummary']}"
        for violation in Axe().run(page).response["violations"]
        for node in violation["nodes"]
        if node["impact"] in {"serious", "critical"}
    ]
    assert not findings, "\n\n".join(findings)
    overflow = page.evaluate("document.documentElement.scrollWidth - innerWidth")
    assert overflow <= 0, f"The page is {overflow} pixels wider than its window"
