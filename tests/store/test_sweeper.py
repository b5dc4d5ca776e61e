import time

import pytest

from graphlabel.settings import Settings
from graphlabel.store import UnavailableError
from graphlabel.store.cleanup.sweeper import Sweeper
from tests.support.processes import wait_until
from tests.support.stored import migrated_store, running_job


def test_an_outage_longer_than_the_lease_costs_a_live_worker_nothing(
    postgres, postgres_url, tmp_path
):
    lease = 0.3
    settings = Settings(
        data_dir=tmp_path, database_url=postgres_url, lease_seconds=lease, sweep_seconds=0.1
    )
    with migrated_store(settings) as store:
        attempt = running_job(store)
        sweeper = Sweeper(store, settings, wake=lambda: None)
        postgres.stop()
        try:
            time.sleep(lease)
            with pytest.raises(UnavailableError):
                sweeper.requeue()
        finally:
            postgres.start()

        sweeper.requeue()
        assert store.queue.renew(attempt, "training", 0.5)

        def is_requeued():
            sweeper.requeue()
            return store.jobs.get(attempt.work_id).status == "queued"

        wait_until(is_requeued, "a worker that stays silent to lose its job")
