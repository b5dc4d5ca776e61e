"""A reviewer's labels, as JSON or as a file. Projects and audits take them alike."""

from collections.abc import Callable
from functools import partial

import pyarrow as pa
from fastapi.concurrency import run_in_threadpool
from pydantic import RootModel

from graphlabel import ingest
from graphlabel.api.errors.validation import parse_json
from graphlabel.api.service import Service
from graphlabel.api.uploads import parsing
from graphlabel.api.uploads.bodies import ReceivedUpload
from graphlabel.core.errors import InvalidInputError

SENT_LABEL_PARTS = ("labels", "reviewer", "resolves", "options")
# A few labels are read in this process, so that they never wait for a parser.
_MOST_TINY_BYTES = 64 << 10


async def read_sent_labels(
    service: Service,
    received: ReceivedUpload,
    node_ids: Callable[[], pa.ChunkedArray],
    separator: str | None,
) -> tuple[ingest.SentLabels, str | None]:
    """The labels, and their reviewer if one was named. `node_ids` help to read a file.

    `separator` is that of the dataset's tags, or None if a node has one class.
    """
    if received.document:
        is_tiny = received.document.stat().st_size <= _MOST_TINY_BYTES
        read = partial(parsing.read_sent_labels_json, received.document, service.limits, separator)
        if is_tiny:
            return await run_in_threadpool(read)
        return await service.parsers.run(read, light=received.is_light)
    if len(received.files) != 1:
        raise InvalidInputError("invalid_request", "Send one file, as the part `labels`.")
    reviewer, options = received.reviewer(), await received.options()
    resolves = parse_json(RootModel[bool], received.texts.get("resolves", b"false"), "resolves")
    ids = await run_in_threadpool(node_ids)
    sent = await service.parsers.run(
        parsing.read_sent_labels_file,
        received.files[0],
        ids,
        options,
        service.limits,
        resolves.root,
        separator,
        light=received.is_light,
    )
    return sent, reviewer
