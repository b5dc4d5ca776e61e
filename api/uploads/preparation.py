"""From a received upload to a dataset that is ready to store."""

from typing import Annotated

from fastapi import Query

from graphlabel import ingest
from graphlabel.api.conventions.validation import parse_spec_json
from graphlabel.api.schemas.datasets import stored_report
from graphlabel.api.service import Service
from graphlabel.api.uploads import parsing
from graphlabel.api.uploads.bodies import FILE_PARTS, Received
from graphlabel.core.specs.methods import Spec
from graphlabel.store import NewDataset

DATASET_PARTS = (*FILE_PARTS, "name", "options")

DryRun = Annotated[
    bool, Query(description="Answer 200 with the dataset as it would be, and store nothing.")
]


async def read_dataset(
    service: Service, received: Received, json_form: type[ingest.DatasetBody]
) -> tuple[NewDataset, Spec]:
    """The dataset, and the spec that came with it or else the default one."""
    run, limits = service.parsers.run, service.limits
    if received.document:
        read, name, spec = await run(
            parsing.read_dataset_json, received.document, json_form, limits
        )
    else:
        # The small parts go first, so that a slip in one is refused before the files are parsed.
        name, spec = received.name(), parse_spec_json(received.texts.get("spec", b"{}"))
        read = await run(parsing.read_dataset_files, received.files, received.options(), limits)
    report = stored_report(read.report)
    return NewDataset(
        read.dataset, name, read.warnings, report, read.encoding, read.attributes
    ), spec
