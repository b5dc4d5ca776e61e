import pytest

from graphlabel import Client
from tests.support.api import PROPAGATE
from tests.support.chains import EDGES, FEATURES, GIVEN, IDS
from tests.support.idle import serving_without_worker


@pytest.fixture(scope="session")
def client(service):
    with Client(service.url) as client:
        yield client


@pytest.fixture(scope="session")
def result(client):
    """A succeeded job on the two chains, which no test changes."""
    return client.label(nodes=IDS, edges=EDGES, features=FEATURES, labels=GIVEN, spec=PROPAGATE)


@pytest.fixture
def idle(tmp_path):
    """An API of this test's own, whose jobs stay queued."""
    with serving_without_worker(tmp_path, max_upload_bytes=2**20) as api:
        api.url = str(api.client.base_url)
        yield api
