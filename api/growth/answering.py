"""Answers for a project's added nodes, in a child process that holds the model."""

import numpy as np

from graphlabel import ingest
from graphlabel.api.serving.loaded_model import LoadedModel
from graphlabel.store import ProjectRecord
from graphlabel.store.growth.answers import AnswerFiles


def answer_added_nodes(model: LoadedModel, project: ProjectRecord) -> None:
    """Store an answer for each that got a row, an edge or a related row since the last were."""
    store, known = model.store, model.job.nodes
    files = AnswerFiles.of(store.results, model.job, project.id)
    answered = max(files.batches(), default=0)
    batches = store.graphs.batches_lacking(project.id, project.dataset_id, model.record)
    if not batches or batches[-1].number <= answered:
        return
    additions = [store.batches.addition(batch) for batch in batches]
    seen = [batch for batch in batches if batch.number <= answered]
    fresh = additions[len(seen) :]
    named = ingest.named_nodes(fresh)
    new = np.arange(seen[-1].nodes if seen else known, batches[-1].nodes)
    nodes = np.union1d(named[named >= known], new)
    if model.known_rows:
        rows = ingest.AddedTableRows.of(model.known_rows, additions)
        nodes = np.union1d(nodes, rows.nodes_near(fresh))
        groups = ingest.related_arrivals(rows, model.encoding, additions, nodes)
    else:
        groups = ingest.arrivals(model.dataset, model.encoding, additions, nodes)
    labels: list[str] = []
    confidence = [np.empty(0, np.float32)]
    probabilities = [np.empty((0, len(files.classes)), np.float32)]
    for arrivals, asked in groups:
        prediction = model.predictor.predict(arrivals, novelty=False)
        labels += (prediction.classes[target] for target in prediction.targets[asked])
        confidence.append(prediction.confidence[asked].astype(np.float32))
        probabilities.append(prediction.probabilities[asked].astype(np.float32))
    answers = labels, np.concatenate(confidence), np.concatenate(probabilities)
    files.write(batches[-1].number, nodes, *answers)
