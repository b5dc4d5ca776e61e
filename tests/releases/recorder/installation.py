"""Recording one installation: fill it, note its answers, queue some work, and back it up."""

from tests.releases import backups
from tests.releases.exchanges import ask, bearer, read_view
from tests.releases.recorder import specs
from tests.releases.recorder.filling import Filler, create_keys
from tests.releases.recorder.questions import questions
from tests.releases.recorder.uploads import uploads
from tests.releases.surface.views import view_names
from tests.support.servers import Redis


def record_installation(deployment, archive):
    keys, examples = create_keys(deployment), uploads()
    api = _serve(deployment, keys)
    filler = Filler(api.client)
    repeatable = filler.fill(examples)
    by_topic = questions(api.client, filler.datasets, filler.jobs, examples, repeatable)
    recording = {
        "keys": keys,
        "listed_keys": deployment.run("keys", "list").stdout.splitlines(),
        "datasets": filler.datasets,
        "jobs": filler.jobs,
        "exchanges": {
            topic: [_exchange(api.client, topic, request) for request in requests]
            for topic, requests in by_topic.items()
        },
        "views": {view: read_view(deployment, view) for view in view_names(deployment)},
    }
    api.stop()
    recording["queued"] = _leave_work_in_the_queue(deployment, keys, filler)
    backups.save(archive, deployment, recording)


def _serve(deployment, keys, **settings):
    api = deployment.serve(**settings)
    api.client.headers.update(bearer(keys["write"]))
    return api


def _exchange(client, topic, request):
    answer = ask(client, request)
    assert answer["status"] == 200 or topic in ("repeats", "refusals"), (request, answer)
    if topic == "predictions":
        # These warnings are written afresh for each request, so their wording may change.
        answer["body"]["warnings"] = [{"code": each["code"]} for each in answer["body"]["warnings"]]
    return {"request": request, "answer": answer}


def _leave_work_in_the_queue(deployment, keys, filler):
    """With a broker and no worker, nothing is started."""
    with Redis(deployment.folder) as redis:
        api = _serve(deployment, keys, broker_url=redis.url)
        filler.client = api.client
        job = filler.submit(specs.QUEUED)
        analysis = f"/v1/jobs/{filler.jobs['label_propagation']}/suspects"
        assert api.client.get(analysis).status_code == 202
        api.stop()
    return {"job": job, "analysis": analysis}
