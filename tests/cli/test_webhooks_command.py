from structlog.testing import capture_logs

from tests.support.api import PROPAGATE, answer, two_chains
from tests.support.idle import serving_without_worker


def test_create_list_and_delete(graphlabel, tmp_path):
    # With no worker, nothing is ever sent. The server's log would mix with the output.
    with capture_logs(), serving_without_worker(tmp_path, webhook_hosts="hooks.test") as api:

        def webhooks(*arguments):
            return graphlabel("webhooks", *arguments, server=api.client.base_url)

        assert webhooks("create", "https://other.test").exit_code == 2
        created = webhooks("create", "https://hooks.test", "--event", "job.canceled")
        assert created.stdout.startswith("whsec_")
        webhook, *shown = webhooks("list").stdout.split()
        assert shown == ["active", "https://hooks.test", "job.canceled"]

        job = answer(api.client.post("/v1/label", json=two_chains(spec=PROPAGATE)), 202)
        answer(api.client.post(f"/v1/jobs/{job['id']}/cancel"))
        _, status, tries, _, event = webhooks("deliveries", webhook).stdout.split()
        assert (status, tries, event) == ("queued", "0", "job.canceled")
        webhooks("delete", webhook)
        assert webhooks("list").stdout == ""
