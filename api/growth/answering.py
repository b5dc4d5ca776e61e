"""Answers for a project's added nodes, in a child process that holds the model."""

import numpy as np

from graphlabel import ingest
from graphlabel.api.serving.loaded_model import LoadedModel
from graphlabel.store.growth.answers import AnswerFiles


def answer_added_nodes(model: LoadedModel, project_id: str) -> None:
    """Store an answer for each one that got a row or an edge since the last were stored."""
    store, known = model.store, model.job.nodes
    files = AnswerFiles.of(store.results, model.job, project_id)
    answered = max(files.batches(), default=0)
    batches = store.batches.beyond(project_id, known)
    if not batches or batches[-1].number <= answered:
        return
    additions = [store.batches.addition(batch) for batch in batches]
    seen = [batch for batch in batches if batch.number <= answered]
    named = ingest.named_nodes(additions[len(seen) :])
    new = np.arange(seen[-1].nodes if seen else known, batches[-1].nodes)
    nodes = np.union1d(named[named >= known], new)
    targets, probabilities = [np.empty(0, int)], [np.empty((0, len(files.classes)), np.float32)]
    for arrivals, rows in ingest.arrivals(model.dataset, model.encoding, additions, nodes):
        prediction = model.predictor.predict(arrivals, novelty=False)
        targets.append(prediction.targets[rows])
        probabilities.append(prediction.probabilities[rows].astype(np.float32))
    files.write(batches[-1].number, nodes, np.concatenate(targets), np.concatenate(probabilities))
