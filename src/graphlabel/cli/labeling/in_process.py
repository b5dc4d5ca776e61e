"""Labelling with no service, through the service's own readers and writers."""

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import pyarrow as pa

from graphlabel import core, ingest
from graphlabel.api.errors.validation import parse_json
from graphlabel.api.schemas import datasets as schemas
from graphlabel.api.serving.downloads import FORMATS
from graphlabel.api.uploads.preparation import new_dataset
from graphlabel.cli.summary import Summary
from graphlabel.cli.table_options import written
from graphlabel.client.answers.output import format_of, replacing
from graphlabel.client.answers.previews import Preview
from graphlabel.client.answers.records import Link, Relation, Table
from graphlabel.client.inputs.uploads import upload_of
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

if TYPE_CHECKING:
    from graphlabel.client.databases.writing import Destination

Read = TypeVar("Read")


@dataclass(frozen=True)
class Outputs:
    file: Path | None
    table: "Destination | None"
    query: LabelQuery


def preview_in_process(
    parts: Mapping[str, Any], options: Mapping[str, Any], settings: Settings
) -> Preview:
    read = _read(ingest.preview_files, parts, options, settings)
    dataset = None
    if made := read.ingested:
        dataset = schemas.Dataset.unsaved(new_dataset(made, None), made.dataset.shape())
    others = {"dataset": dataset, "text_encoders": settings.offered_text_encoders}
    return Preview.model_validate(vars(read) | others, from_attributes=True)


def label_in_process(
    parts: Mapping[str, Any],
    options: Mapping[str, Any],
    spec: Mapping[str, Any],
    settings: Settings,
    outputs: Outputs,
    progress: Progress,
) -> Summary:
    parsed = with_default_encoder(parse_spec(spec), settings.text_encoder)
    check_offered(parsed, settings.offered_text_encoders)
    if outputs.table:
        outputs.table.check_before_reading(options)
    progress("reading", 0)
    read = _read(ingest.read_files, parts, options, settings)
    tables = [Table(**dict(each)) for each in read.tables]
    shape = read.dataset.shape()
    check_job(shape, parsed, read.dataset.labels.vocabulary())
    available = settings.memory_limit_bytes or usable_memory()
    check_memory(shape, parsed, available, on_gpu=settings.names_a_gpu)
    if sort := outputs.query.sort:  # Before the job, which may take hours.
        described = getattr(parsed, "class_descriptions", None) or ()
        check_sort(sort, [*read.dataset.labels.train_classes(), *described])
    if outputs.table:
        outputs.table.check_before_job(tables)
    result = core.label(read.dataset, parsed, device=settings.device, progress=progress)
    labels = arrow_tables.label_table(arrow_tables.node_id_array(read.dataset), result)
    with _node_rows(read, labels, result) as rows:
        if outputs.file:
            _write_file(outputs.file, rows, outputs.query)
        said = _write_table(outputs.table, tables, rows, outputs) if outputs.table else None
    return Summary(
        parsed.method,
        labels,
        result.metrics,
        [*read.warnings, *result.warnings],
        result.text_encoder,
        [Relation(**dict(each)) for each in schemas.describe_relations(shape)],
        tables,
        [Link(**dict(each)) for each in read.links],
        result.separator,
        written=said,
    )


def _read(
    reader: Callable[[Sequence[ingest.Upload], ingest.Options, ingest.Limits], Read],
    parts: Mapping[str, Any],
    options: Mapping[str, Any],
    settings: Settings,
) -> Read:
    with upload_of(parts, options) as (files, how):
        return reader(
            [ingest.Upload(cast(ingest.SentPart, part), name, file) for part, name, file in files],
            parse_json(ingest.Options, json.dumps(how).encode(), "options"),
            ingest.Limits(**settings.upload_limits),
        )


@contextmanager
def _node_rows(read: ingest.Ingested, labels: pa.Table, result: core.Result) -> Iterator[NodeRows]:
    """By way of a stored result, so that the bytes are those of a download."""
    with tempfile.TemporaryDirectory(prefix="graphlabel-") as root:
        folder = Folder(Files(root), "result")

        def probabilities() -> StoredProbabilities:
            folder.write_matrix("probabilities", result.probabilities)
            return StoredProbabilities(folder, result.probability_names, len(labels))

        tags = {*result.tags, *read.dataset.labels.vocabulary()}
        yield NodeRows(
            Beside(HeldTable(labels), HeldTable(arrow_tables.given_table(read.dataset.labels))),
            probabilities,
            lambda: HeldTable(read.attributes) if read.attributes else None,
            tagging=Tagging(result.separator, lambda: tags) if result.separator else None,
        )


def _write_file(name: Path, rows: NodeRows, query: LabelQuery) -> None:
    chosen = rows.select(query)
    with replacing(name) as file:
        file.writelines(FORMATS[format_of(name)].write(chosen.schema, chosen.batches()))


def _write_table(
    destination: "Destination", tables: Sequence[Table], rows: NodeRows, outputs: Outputs
) -> str:
    query = LabelQuery(outputs.query.only, keep_given=True)
    chosen = rows.select(query)
    try:
        count = destination.write(tables, pa.Table.from_batches(chosen.batches(), chosen.schema))
    except Exception as error:
        kept = outputs.file
        if kept is None:  # No service has the labels, and they may have taken hours.
            kept = Path(tempfile.mkdtemp(prefix="graphlabel-"), "labels.csv")
            _write_file(kept, rows, query)
        error.add_note(f"The labels are in {kept}.")
        raise
    return written(count, destination.table)
