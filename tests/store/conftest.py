import pytest

from graphlabel.settings import Settings
from tests.support.stored import migrated_store


@pytest.fixture
def settings(database_url, tmp_path):
    return Settings(data_dir=tmp_path, database_url=database_url, max_queued_jobs=20)


@pytest.fixture
def store(settings):
    """A store on each kind of database."""
    with migrated_store(settings) as store:
        yield store


@pytest.fixture
def embedded_store(tmp_path):
    """For what does not depend on the database."""
    with migrated_store(Settings(data_dir=tmp_path)) as store:
        yield store
