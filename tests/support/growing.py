"""A graph that takes additions, with no store behind it."""

from dataclasses import dataclass, field

import pyarrow as pa

from graphlabel import ingest
from graphlabel.api.schemas.datasets import stored_report
from graphlabel.core.data.patches import patched
from tests.support.ingesting import upload


class InProcess:
    """In place of the parsers' child processes."""

    async def run(self, function, *arguments, light=False):
        return function(*arguments)


@dataclass
class Growing:
    start: ingest.Ingested
    reads: list = field(default_factory=list)

    def add(self, options=None, **parts):
        """A part is its content, or its file's name and content."""
        uploads = [
            upload(part, sent[1], sent[0]) if isinstance(sent, tuple) else upload(part, sent)
            for part, sent in parts.items()
        ]
        return self.add_uploads(uploads, ingest.Options(**options or {}))

    def add_uploads(self, uploads, options):
        return self._keep(ingest.read_added_files(uploads, self.outline, options, ingest.Limits()))

    def add_json(self, **body):
        body = ingest.DatasetBody.model_validate(body)
        return self._keep(ingest.read_added_json(body, self.outline, ingest.Limits()))

    @property
    def new_ids(self):
        return [each for read in self.reads for each in read.node_ids.to_pylist()]

    @property
    def additions(self):
        return [read.addition for read in self.reads]

    @property
    def new_relations(self):
        return {name: each for read in self.reads for name, each in read.new_relations.items()}

    @property
    def outline(self):
        start = self.start
        return ingest.Outline.of(
            pa.chunked_array([[*start.dataset.node_ids, *self.new_ids]]),
            start.dataset.shape(),
            start.encoding,
            stored_report(start.report),
            start.attributes.column_names if start.attributes else [],
            self.new_relations,
        )

    def grown(self, *, encoded_again=False):
        old = self.start.dataset
        patch, encoding = ingest.to_patch(
            old,
            self.start.encoding,
            self.additions,
            self.new_ids,
            self.new_relations,
            ingest.Limits(),
        )
        dataset = patched(old, patch)
        if encoded_again:
            dataset, encoding = ingest.encode_again(dataset, encoding)
        return ingest.Ingested(dataset, [], [], encoding, None)

    def _keep(self, read):
        self.reads.append(read)
        return read
