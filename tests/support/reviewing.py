"""What a reviewer does on the page."""

from playwright.sync_api import expect


def sign_in(page, name):
    """On a service without keys."""
    page.get_by_label("Your name").press_sequentially(f"{name}\n")


def shown_row(page):
    """The id of the row on the screen, once it can be labelled."""
    expect(page.locator("[aria-label=Label]:not([aria-disabled])")).to_be_visible()
    return page.locator("article h2 bdi").inner_text()


def expect_row(page, node_id):
    expect(page.locator("article h2 bdi")).to_have_text(node_id)


def give(page, keys):
    """Type `keys` at the row on the screen, and return its id once it has gone."""
    node_id = shown_row(page)
    page.keyboard.type(keys)
    expect(page.get_by_role("group", name=f"Row {node_id}", exact=True)).to_have_count(0)
    return node_id


def last_steps(page):
    """As the page lists them, the latest first: (node, label, whether it is saved)."""
    return [
        tuple(cells)
        for cells in page.locator(".recent li").evaluate_all(
            "(steps) => steps.map((step) => [...step.children].map((cell) => cell.textContent))"
        )
    ]


def expect_all_saved(page):
    expect(page.get_by_text("All saved")).to_be_visible()


def history(project, **filters):
    return [(row["node_id"], row["label"]) for row in project.items("/history", **filters)]
