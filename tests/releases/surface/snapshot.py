"""Everything that a user can name, as it is today and as a release had it."""

import json
import lzma

from tests.releases.surface.commands import describe_commands
from tests.releases.surface.exports import describe_exports
from tests.releases.surface.routes import describe_routes
from tests.releases.surface.settings import describe_settings
from tests.releases.surface.views import describe_views

_FILE = "surface.json.xz"


def take(api, deployment):
    """`api` is a running service, and `deployment` has a migrated database."""
    return {
        "routes": describe_routes(api.client.get("/openapi.json").json()),
        "exports": describe_exports(),
        "commands": describe_commands(),
        "settings": describe_settings(),
        "views": describe_views(deployment),
    }


def save(folder, api, deployment):
    text = json.dumps(take(api, deployment), indent=1, sort_keys=True)
    (folder / _FILE).write_bytes(lzma.compress(text.encode()))


def load(folder):
    return json.loads(lzma.decompress((folder / _FILE).read_bytes()))
