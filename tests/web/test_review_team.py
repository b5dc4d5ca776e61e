"""Two browsers label one project at once, on Postgres and Celery with keys, while things break."""

import contextlib

from playwright.sync_api import expect

from graphlabel.settings import Settings
from graphlabel.store import Role, Store
from tests.support.browser import click
from tests.support.cluster import cluster
from tests.support.projects import ProjectApi, line
from tests.support.reviewing import expect_all_saved, give, history, last_steps, shown_row


class Reviewer:
    def __init__(self, page, name, key):
        self.page, self.name, self.given = page, name, []
        expect(page.get_by_role("dialog")).to_be_visible()
        page.keyboard.insert_text(key)
        page.keyboard.press("Enter")
        expect(page.get_by_text(f"Labelling as {name}")).to_be_visible()

    def label(self):
        node = shown_row(self.page)
        label = "cat" if int(node[1:]) < 40 else "dog"
        give(self.page, {"cat": "1", "dog": "2"}[label])
        self.given.append((node, label))

    def shown_as(self, state):
        return {(node, label) for node, label, its in last_steps(self.page) if its == state}


def test_every_label_shown_as_saved_is_stored_and_the_rest_are_sent_again(tmp_path, visit):
    with cluster(tmp_path) as deployment:
        deployment.worker()
        api = deployment.serve()
        project = ProjectApi(api.client, line(80))
        where = {name: deployment.settings[name] for name in ("database_url", "data_dir")}
        with contextlib.closing(Store(Settings(**where))) as store:
            keys = {name: store.keys.create(name, Role.WRITE) for name in ("ann", "bo")}
        api.client.headers["Authorization"] = f"Bearer {keys['ann']}"
        address = f"projects/{project.name}/review"
        ann, bo = team = [
            Reviewer(visit(api.url, address, refusals=[401, "unanswered"]), name, key)
            for name, key in keys.items()
        ]

        def both_label():
            for reviewer in team:
                reviewer.label()

        def check_what_is_shown():
            for reviewer in team:
                saved = reviewer.shown_as("saved")
                assert saved <= set(history(project, reviewer=reviewer.name))

        both_label()
        click(ann.page, "Start a round")
        both_label()
        bo.page.reload()
        both_label()
        expect_all_saved(ann.page)

        ann.page.context.set_offline(True)
        both_label()
        expect(ann.page.get_by_role("alert")).to_contain_text("1 label not saved")
        assert ann.shown_as("not saved yet") == {ann.given[-1]}
        assert history(project, reviewer="ann") == ann.given[:-1]
        check_what_is_shown()
        ann.page.context.set_offline(False)
        for reviewer in team:
            expect_all_saved(reviewer.page)

        api.kill()
        both_label()
        both_label()
        for reviewer in team:
            expect(reviewer.page.get_by_role("alert")).to_contain_text("2 labels not saved")
            assert reviewer.shown_as("not saved yet") == set(reviewer.given[-2:])
        api.start()
        bo.page.reload()
        check_what_is_shown()
        both_label()

        for reviewer in team:
            expect_all_saved(reviewer.page)
            expect(reviewer.page.get_by_role("alert")).to_have_count(0)
            expect(reviewer.page.get_by_text("Round 1, and")).to_be_visible()
            assert history(project, reviewer=reviewer.name) == reviewer.given
        assert not dict(ann.given).keys() & dict(bo.given).keys()
