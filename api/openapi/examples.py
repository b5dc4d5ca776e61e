"""The request bodies that /docs offers. Each works as it is, or on the dataset of the first."""

from typing import Any

DATASET: dict[str, Any] = {
    "name": "pets",
    "nodes": [
        {"id": "tom", "label": "cat", "features": [1, 0]},
        {"id": "felix", "features": [0.9, 0.2]},
        {"id": "kitty", "label": "cat", "split": "test", "features": [0.8, 0.1]},
        {"id": "rex", "label": "dog", "features": [0, 1]},
        {"id": "fido", "features": [0.1, 0.8]},
        {"id": "spot", "label": "dog", "split": "test", "features": [0.2, 0.9]},
    ],
    "edges": [
        ["tom", "felix"],
        ["felix", "kitty"],
        ["kitty", "spot", 0.1],
        ["rex", "fido"],
        ["fido", "spot"],
    ],
}
_SPEC = {"method": "rank_self_training", "model": "gcn", "runs": 4}
LABEL = DATASET | {"spec": _SPEC}
JOB = {"dataset_id": "the id of a dataset", "spec": _SPEC}
LABEL_CHANGES = {"labels": [{"id": "fido", "label": "dog"}]}
NEW_NODES = {"nodes": [{"id": "luna", "features": [0.9, 0.1]}], "edges": [["luna", "tom"]]}
AUDIT = {"target_precision": 0.95}
WEBHOOK = {"url": "https://example.org/hook", "events": ["job.succeeded", "job.failed"]}
PROJECT = {"name": "pets", "dataset_id": "the id of a dataset", "spec": _SPEC, "retrain_after": 50}
PROJECT_CHANGES = {"retrain_after": 100}
REVIEWER_LABELS = LABEL_CHANGES | {"reviewer": "ann"}
QUEUE = {"reviewer": "ann", "count": 5}
RELEASE = {"reviewer": "ann", "node_ids": ["felix"], "skip": True}
RENAME = {"old": "dog", "new": "hound"}
CURRENT = {"job_id": "the id of a round's job"}
