"""A project that a test drives through the store, with no service."""

from dataclasses import replace

from graphlabel.store.projects.log import SentLabel
from tests.support.stored import SPEC, result_for, ring, upload


class Driven:
    """A project on a ring: n0 is a cat, n1 a dog, and n2 a cat in the test split."""

    def __init__(self, store, nodes=8, spec=SPEC, dataset=None, **settings):
        self.store, self.projects = store, store.projects
        self.dataset = store.datasets.create(upload(dataset or ring(nodes, classes=("cat", "dog"))))
        store.projects.create("ring", self.dataset, spec, **settings)

    @property
    def record(self):
        return self.projects.get("ring")

    @property
    def state(self):
        return self.projects.describe(self.record.id)

    def label(self, reviewer, split=None, resolves=False, **labels):
        sent = [SentLabel(node, label, split, resolves) for node, label in labels.items()]
        self.projects.labels.append(self.record, sent, reviewer)

    def conflicts(self):
        return {c.node_id: c.labels for c in self.projects.labels.conflicts(self.record).items}

    def rename(self, old, new):
        self.projects.rename_class(self.record, old, new, "ann")

    def queue(self, reviewer, count, seconds=60):
        return [i.node_id for i in self.projects.leases.take(self.record, reviewer, count, seconds)]

    def start(self, record=None):
        return self.projects.rounds.start(record or self.record, self.dataset, lambda *_: None)

    def trained_on(self, job):
        labels = self.store.datasets.labels(self.store.datasets.get(job.dataset_id))
        return labels.names()[:5], labels.splits.tolist()[:5]

    def finish(self, attempt, **changes):
        job = self.store.jobs.get(attempt.work_id)
        dataset = self.store.datasets.load(self.store.datasets.get(job.dataset_id))
        result = replace(result_for(dataset), **changes)
        saved = self.store.results.save(attempt, dataset, result, SPEC.method)
        self.projects.rounds.record_figures(attempt, dataset.labels, result.metrics)
        assert self.store.queue.publish(attempt, saved, 1)

    def train(self, **changes):
        job = self.start()
        self.finish(self.store.queue.claim("test").attempt, **changes)
        return job
