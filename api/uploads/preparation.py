"""From a received upload to a dataset that is ready to store."""

from typing import Annotated

from fastapi import Query

from graphlabel import ingest
from graphlabel.api.schemas.datasets import stored_report
from graphlabel.api.uploads import parsing
from graphlabel.api.uploads.bodies import FILE_PARTS, ReceivedUpload
from graphlabel.api.uploads.parser_pool import ParserPool
from graphlabel.core.specs.methods import Spec
from graphlabel.store import NewDataset

DATASET_PARTS = (*FILE_PARTS, ingest.ANY_PART, "name", "options")

DryRun = Annotated[
    bool, Query(description="Answer 200 with the dataset as it would be, and store nothing.")
]


async def read_dataset(
    parsers: ParserPool,
    limits: ingest.Limits,
    received: ReceivedUpload,
    json_form: type[ingest.DatasetBody],
) -> tuple[NewDataset, Spec]:
    """The dataset, and the spec that came with it or else the default one."""
    if received.document:
        read, name, spec = await parsers.run(
            parsing.read_dataset_json,
            received.document,
            json_form,
            limits,
            received.max_json_bytes,
            light=received.is_light,
        )
    else:
        # The small parts go first, so that a slip in one is refused before the files are parsed.
        name, spec = received.name(), await received.spec()
        options = await received.options()
        read = await parsers.run(
            parsing.read_dataset_files, received.files, options, limits, light=received.is_light
        )
    return new_dataset(read, name), spec


def new_dataset(read: ingest.Ingested, name: str | None) -> NewDataset:
    report = stored_report(read.report, read.tables, read.links)
    return NewDataset(
        read.dataset, name, read.warnings, report, read.encoding, read.attributes, read.lookups
    )
