"""A job's scores and estimates, as the SQL rows that the report views show."""

from collections import defaultdict
from typing import Any

import numpy as np

from graphlabel.core.data.tags import tag_matrix
from graphlabel.core.results.auto_metrics import ClassPrecision, ExpansionEstimate
from graphlabel.core.results.metrics import Metrics
from graphlabel.core.results.result import Result, Source
from graphlabel.store.sql.tables import (
    class_estimates,
    class_scores,
    job_estimates,
    stage_scores,
    tag_counts,
)

Row = dict[str, Any]


def score_rows(job_id: str, result: Result, method: str) -> dict[str, list[Row]]:
    """By table name."""
    metrics = result.metrics
    tables = (
        (stage_scores, _stage_scores(result, method)),
        (class_scores, [score.model_dump() for score in metrics.per_class]),
        (job_estimates, _job_estimates(metrics)),
        (class_estimates, _class_estimates(metrics)),
        (tag_counts, _tag_counts(result)),
    )
    return {
        table.name: [
            {name: row.get(name) for name in table.c.keys()[1:]} | {"job_id": job_id}
            for row in rows
        ]
        for table, rows in tables
    }


def _class_estimates(metrics: Metrics) -> list[Row]:
    """A row lacks the figures that the job has not got for its class."""
    rows: dict[str, Row] = defaultdict(dict)
    for estimate in metrics.estimate.per_class if metrics.estimate else ():
        rows[estimate.label] |= estimate.model_dump()
    for expanded in metrics.expansion.per_class if metrics.expansion else ():
        rows[expanded.label] |= _expanded(expanded)
    for ranking in metrics.ranking:
        rows[ranking.label]["average_precision"] = ranking.average_precision
    return [row | {"label": label} for label, row in rows.items()]


def _tag_counts(result: Result) -> list[Row]:
    """How many of the delivered labels have each tag, by their source."""
    if result.separator is None:
        return []
    lists = tag_matrix(result.classes, result.tags, result.separator).astype(np.int64)
    by_source = {
        source.name.lower(): lists.T
        @ np.bincount(result.targets[result.sources == source], minlength=len(result.classes))
        for source in Source
    }
    return [
        {"tag": tag} | {source: int(counts[column]) for source, counts in by_source.items()}
        for column, tag in enumerate(result.tags)
    ]


def _stage_scores(result: Result, method: str) -> list[Row]:
    stages = [score.model_dump() for score in result.metrics.stages]
    if (estimate := result.metrics.estimate) is None:
        return stages
    delivered = next((row["model"] for row in stages if row["stage"] == "final"), method)
    support = int(np.count_nonzero(result.sources != Source.GIVEN))
    scored = {"stage": "final", "model": delivered, "split": "estimate", "support": support}
    return [*(row for row in stages if row["split"] != "estimate"), scored | estimate.model_dump()]


def _job_estimates(metrics: Metrics) -> list[Row]:
    row = metrics.estimate.model_dump() if metrics.estimate else {}
    if metrics.expansion:
        row |= _expanded(metrics.expansion)
    return [row | {"baseline": metrics.baseline}] if row else []


def _expanded(figures: ExpansionEstimate | ClassPrecision) -> Row:
    values = figures.model_dump(include={"nodes", "coverage", "precision", "low"})
    return {f"expanded_{name}": value for name, value in values.items()}
