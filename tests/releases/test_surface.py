"""Nothing that a release offered goes away, and nothing new is required."""

import pytest

from tests.releases.backups import FOLDER, RELEASES
from tests.releases.surface import snapshot
from tests.releases.surface.comparison import REQUIRED, breaks
from tests.support.service import Deployment


@pytest.fixture(scope="module")
def today(service, tmp_path_factory):
    deployment = Deployment(tmp_path_factory.mktemp("surface"))
    deployment.run("migrate")
    return snapshot.take(service, deployment)


@pytest.mark.parametrize("kind", ["routes", "exports", "commands", "settings", "views"])
@pytest.mark.parametrize("release", RELEASES)
def test_the_released_surface_is_whole(today, release, kind):
    released = snapshot.load(FOLDER / release)[kind]
    assert released
    found = list(breaks(released, today[kind]))
    assert not found, "\n".join(found)


def test_losses_and_new_demands_are_breaks_and_additions_are_not():
    released = {"label": {"--edges": {}, "--seed": {}, REQUIRED: ["--edges"]}}
    grown = {
        "label": {"--edges": {}, "--seed": {}, "--text": {}, REQUIRED: []},
        "export": {"--to": {}, REQUIRED: ["--to"]},
    }
    broken = {"label": {"--edges": {}, "--text": {}, REQUIRED: ["--edges", "--text"]}}
    assert list(breaks(released, grown)) == []
    assert list(breaks(released, broken)) == [
        "label > --seed is gone",
        "label > --text is now required",
    ]
