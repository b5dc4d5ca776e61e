"""A row for each node of a project: people's labels, laid over the current model's answers."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa
from pyarrow import compute

from graphlabel.core.arrays import Ints
from graphlabel.core.data.labels import UNLABELED, Split
from graphlabel.store.datasets.catalog import Datasets
from graphlabel.store.datasets.nodes import StoredNodes
from graphlabel.store.files.row_sources import (
    CELLS_PER_BATCH,
    Appended,
    Changed,
    Fetched,
    HeldTable,
    RowSource,
    StoredTable,
    in_steps,
    with_columns,
)
from graphlabel.store.files.rows import Rows, rounded
from graphlabel.store.projects.answers import (
    AddedAnswers,
    Answers,
    RoundJob,
    by_present_class,
    current_round,
    find_round,
    no_model_yet,
    with_present_labels,
)
from graphlabel.store.projects.memo import Memo
from graphlabel.store.projects.nodes import ProjectNodes
from graphlabel.store.projects.records import SPLIT_NAMES, ProjectRecord
from graphlabel.store.projects.rounds import projects_of_job
from graphlabel.store.projects.snapshot import Snapshot, take_snapshot
from graphlabel.store.queue.jobs import find_job
from graphlabel.store.results.catalog import Results
from graphlabel.store.results.node_rows import LabelQuery, NodeRows, Tagging
from graphlabel.store.sql.database import Database

_ANSWER = pa.schema(
    {
        "node_id": pa.string(),
        "label": pa.string(),
        "confidence": pa.float64(),
        "source": pa.string(),
    }
)
_EARLIER = "earlier_label"


class LabelRows:
    def __init__(
        self,
        database: Database,
        datasets: Datasets,
        results: Results,
        nodes: ProjectNodes,
        memo: Memo,
    ) -> None:
        self._database = database
        self._datasets = datasets
        self._results = results
        self._nodes = nodes
        self._memo = memo

    def select(
        self,
        project: ProjectRecord,
        query: LabelQuery,
        *,
        changed_since: str | None = None,
        added: AddedAnswers | None = None,
    ) -> Rows:
        """The rows as they stand at this moment, however long they take to download."""
        with self._database.read() as connection:
            current = current_round(connection, project)
        nodes = self._nodes.of(project)
        probabilities = partial(self._probabilities, project, current, added, nodes)
        labels = self._answers(current, added, nodes)
        separator, snapshot = project.label_separator, self._snapshot(project, nodes.count)
        if current is not None and current.present_names():
            if separator is None:
                labels = Changed(labels, partial(_with_present_names, current, probabilities()))
            else:
                labels = Changed(labels, partial(with_present_labels, current.renamed))
        labels = Changed(labels, partial(_with_people, snapshot))
        if changed_since is not None:
            labels = Changed(labels, partial(_with_earlier, self._earlier(project, changed_since)))
        return NodeRows(
            labels,
            probabilities,
            lambda: (
                None if nodes.attributes([]) is None else Fetched(nodes.attributes, nodes.count)
            ),
            hidden=() if changed_since is None else (_EARLIER,),
            tagging=Tagging(separator, partial(self._tags, project, snapshot, current))
            if separator
            else None,
        ).select(query, *([] if changed_since is None else [_has_changed]))

    def _tags(
        self, project: ProjectRecord, snapshot: Snapshot, current: RoundJob | None
    ) -> set[str]:
        """The model may still answer with a tag that no label has any more."""
        learned = map(current.renamed, self._results.classes(current.job)) if current else ()
        return {*snapshot.labels.vocabulary(), *project.spec.described_classes, *learned}

    def _snapshot(self, project: ProjectRecord, nodes: int) -> Snapshot:
        def take() -> Snapshot:
            starting = self._nodes.starting_labels(project)
            with self._database.read() as connection:
                return take_snapshot(connection, project, starting, nodes)

        key = ("snapshot", project.id, project.labels_sent, len(project.renames), nodes)
        return self._memo.get(key, take)

    def _answers(
        self, current: RoundJob | None, added: AddedAnswers | None, nodes: StoredNodes
    ) -> RowSource:
        answers: RowSource = HeldTable(_ANSWER.empty_table())
        if current is not None:
            answers = Appended(answers, StoredTable(self._results.folder(current.job), "labels"))
            if added is not None:
                answers = Appended(answers, HeldTable(added.labels.select(_ANSWER.names)))
        unanswered = nodes.all_ids[answers.size :]
        return Appended(answers, HeldTable(pa.table({"node_id": unanswered})))

    def _probabilities(
        self,
        project: ProjectRecord,
        current: RoundJob | None,
        added: AddedAnswers | None,
        nodes: StoredNodes,
    ) -> RowSource:
        if current is None:
            raise no_model_yet(project)
        source = self._results.node_rows(current.job).probabilities()
        classes = source.schema.names
        if added is not None:
            later = pa.table(list(rounded(added.probabilities).T), names=classes)
            source = Appended(source, HeldTable(later))
        if source.size < nodes.count:
            unanswered = pa.table({classes[0]: pa.nulls(nodes.count - source.size, pa.float64())})
            source = Appended(source, HeldTable(unanswered))
        if not current.present_names():
            return source
        return Changed(source, partial(by_present_class, current.renamed, project.label_separator))

    def _earlier(self, project: ProjectRecord, job_id: str) -> Answers:
        """A round's answers, or those of any other job on the graph that the project began with."""
        with self._database.read() as connection:
            job = find_job(connection, job_id)
            is_round = project.id in projects_of_job(connection, job_id)
        graphs = {
            self._datasets.get(each).graph_id for each in (job.dataset_id, project.dataset_id)
        }
        if len(graphs) == 1 and not is_round:
            earlier = RoundJob(project, job, number=0, renames_seen=0)
        else:
            with self._database.read() as connection:
                earlier = find_round(connection, project, job_id)
        return Answers.read(self._results.folder(job), earlier)


def _with_present_names(
    current: RoundJob, probabilities: RowSource, rows: pa.RecordBatch, positions: Ints
) -> pa.RecordBatch:
    """An answer whose class was merged with another has the probability of both."""
    if not len(rows):
        return rows
    coded, classes = rows["label"].dictionary_encode(), probabilities.schema.names
    places = np.array(
        [
            *(classes.index(current.renamed(name)) for name in coded.dictionary.to_pylist()),
            UNLABELED,
        ]
    )
    targets = places[coded.indices.fill_null(UNLABELED).to_numpy()]
    confidence = np.full(len(rows), np.nan)
    with probabilities.open() as read:
        for some in in_steps(np.arange(len(rows)), CELLS_PER_BATCH // len(classes)):
            columns = [
                each.to_numpy(zero_copy_only=False) for each in read(positions[some]).columns
            ]
            confidence[some] = np.array(columns)[targets[some], np.arange(len(some))]
    confidence_of = pa.array(confidence.clip(max=1), mask=targets == UNLABELED)
    return with_columns(rows, label=_named(targets, classes), confidence=confidence_of)


def _with_people(snapshot: Snapshot, rows: pa.RecordBatch, positions: Ints) -> pa.RecordBatch:
    """As in a job's rows, a starting label outside the train split does not replace the answer."""
    labels = snapshot.labels
    targets, splits = labels.targets[positions], labels.splits[positions]
    reviewed_by, has_label = snapshot.reviewed_by[positions], targets != UNLABELED
    is_real = has_label & ~labels.machine_made[positions]
    stands = pa.array((reviewed_by != UNLABELED) | (has_label & (splits == Split.TRAIN)))
    # The job only repeated a label that it was given, so it has no answer if that was withdrawn.
    is_answer = compute.not_equal(rows["source"], "given")
    given = {"label": _named(targets, labels.classes), "confidence": 1.0, "source": "given"}
    return with_columns(
        rows,
        **{
            name: compute.if_else(stands, value, compute.if_else(is_answer, rows[name], None))
            for name, value in given.items()
        },
        given_label=_named(np.where(is_real, targets, UNLABELED), labels.classes),
        given_split=_named(np.where(is_real, splits, UNLABELED), SPLIT_NAMES),
        reviewer=_named(reviewed_by, snapshot.reviewers),
    )


def _with_earlier(earlier: Answers, rows: pa.RecordBatch, positions: Ints) -> pa.RecordBatch:
    was_answered = positions < len(earlier.targets)
    targets = np.full(len(positions), UNLABELED)
    targets[was_answered] = earlier.targets[positions[was_answered]]
    return with_columns(rows, **{_EARLIER: _named(targets, earlier.classes)})


def _has_changed(rows: pa.RecordBatch) -> pa.BooleanArray:
    now, earlier = rows["label"], rows[_EARLIER]
    return compute.not_equal(now, earlier).fill_null(compute.xor(now.is_null(), earlier.is_null()))


def _named(places: Ints, names: Sequence[str]) -> pa.Array:
    return pa.array(names, pa.string()).take(pa.array(places, mask=places == UNLABELED))
