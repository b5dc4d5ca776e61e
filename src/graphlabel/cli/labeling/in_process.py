"""Labelling with no service, through the service's own readers and writers."""

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any, cast

import pyarrow as pa

from graphlabel import core, ingest
from graphlabel.api.errors.validation import parse_json
from graphlabel.api.schemas.datasets import describe_relations
from graphlabel.api.serving.downloads import FORMATS
from graphlabel.cli.summary import Summary
from graphlabel.client.answers.output import format_of, replacing
from graphlabel.client.answers.records import Relation
from graphlabel.client.inputs.uploads import files_of
from graphlabel.core.admission.checks import check_job, check_memory
from graphlabel.core.resources import usable_memory
from graphlabel.core.results.result import Progress
from graphlabel.core.specs.methods import parse_spec
from graphlabel.core.text.choice import check_offered, with_default_encoder
from graphlabel.settings import Settings
from graphlabel.store import LabelQuery
from graphlabel.store.files.folder import Folder
from graphlabel.store.files.row_sources import Beside, HeldTable
from graphlabel.store.files.storage import Files
from graphlabel.store.results import arrow_tables
from graphlabel.store.results.node_rows import NodeRows, Tagging, check_sort
from graphlabel.store.results.probabilities import StoredProbabilities


def label_in_process(
    parts: Mapping[str, Any],
    options: Mapping[str, Any],
    spec: Mapping[str, Any],
    settings: Settings,
    output: Path,
    query: LabelQuery,
    progress: Progress,
) -> Summary:
    parsed = with_default_encoder(parse_spec(spec), settings.text_encoder)
    check_offered(parsed, settings.offered_text_encoders)
    progress("reading", 0)
    with files_of(**parts) as files:
        read = ingest.read_files(
            [ingest.Upload(cast(ingest.SentPart, part), name, file) for part, name, file in files],
            parse_json(ingest.Options, json.dumps(options).encode(), "options"),
            ingest.Limits(**settings.upload_limits),
        )
    shape = read.dataset.shape()
    check_job(shape, parsed, read.dataset.labels.vocabulary())
    available = settings.memory_limit_bytes or usable_memory()
    check_memory(shape, parsed, available, on_gpu=settings.names_a_gpu)
    if query.sort:  # Before the job, which may take hours.
        described = getattr(parsed, "class_descriptions", None) or ()
        check_sort(query.sort, [*read.dataset.labels.train_classes(), *described])
    result = core.label(read.dataset, parsed, device=settings.device, progress=progress)
    labels = arrow_tables.label_table(arrow_tables.node_id_array(read.dataset), result)
    with replacing(output) as file:
        _write(file, output, read, labels, result, query)
    relations = [Relation(**dict(each)) for each in describe_relations(shape)]
    warnings = [*read.warnings, *result.warnings]
    return Summary(parsed.method, labels, result.metrics, warnings, result.text_encoder, relations)


def _write(
    file: IO[bytes],
    name: Path,
    read: ingest.Ingested,
    labels: pa.Table,
    result: core.Result,
    query: LabelQuery,
) -> None:
    """By way of a stored result, so that the bytes are those of a download."""
    with tempfile.TemporaryDirectory(prefix="graphlabel-") as root:
        folder = Folder(Files(root), "result")

        def probabilities() -> StoredProbabilities:
            folder.write_matrix("probabilities", result.probabilities)
            return StoredProbabilities(folder, result.probability_names, len(labels))

        tags = {*result.tags, *read.dataset.labels.vocabulary()}
        rows = NodeRows(
            Beside(HeldTable(labels), HeldTable(arrow_tables.given_table(read.dataset.labels))),
            probabilities,
            lambda: HeldTable(read.attributes) if read.attributes else None,
            tagging=Tagging(result.separator, lambda: tags) if result.separator else None,
        ).select(query)
        file.writelines(FORMATS[format_of(name)].write(rows.schema, rows.batches()))
