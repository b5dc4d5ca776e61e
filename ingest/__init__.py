"""Users' files, as they come, to a `core` dataset.

An upload takes three steps. Each returns a value, and none is visited again.

1. `formats` parses a file's bytes into a table, matrices or a graph.
2. `interpretation` adds what each file holds to a `DatasetDraft`. It asks `roles` what the
   columns are, and has `columns` encode the features.
3. `assembly` numbers the nodes and builds the dataset.

A step is told about its file by a frozen `FileContext`, and returns what there is to report as
`Findings`. `readers` runs the steps.
"""

from graphlabel.ingest.additions.addition import ReadAddition
from graphlabel.ingest.additions.outline import Outline
from graphlabel.ingest.additions.reading import read_added_files, read_added_json
from graphlabel.ingest.assembly.checks import LABEL_WARNINGS
from graphlabel.ingest.columns.removal import feature_removers
from graphlabel.ingest.content.key_index import KeyIndex
from graphlabel.ingest.formats.json_outline import check_outline
from graphlabel.ingest.growth.arrivals import arrivals, named_nodes
from graphlabel.ingest.growth.patching import encode_again, to_patch
from graphlabel.ingest.growth.related.added_rows import (
    AddedTableRows,
    related_arrivals,
    to_related_patch,
)
from graphlabel.ingest.growth.related.known_rows import KnownRows
from graphlabel.ingest.growth.related.requests import RelatedRequest, read_related_request
from graphlabel.ingest.growth.requests import known_ids_in, read_beside_added
from graphlabel.ingest.readers.arrivals.nodes import node_index, read_new_nodes, values_of_new_nodes
from graphlabel.ingest.readers.files import read_files
from graphlabel.ingest.readers.json_datasets import read_json
from graphlabel.ingest.readers.json_schemas import DatasetBody, LabelsBody, NewNodesBody, TableRows
from graphlabel.ingest.readers.label_changes import merge_labels
from graphlabel.ingest.readers.preview import preview_files
from graphlabel.ingest.readers.sent_labels import (
    Reviewer,
    ReviewerLabelsBody,
    SentLabels,
    read_sent_labels,
)
from graphlabel.ingest.related.keys import node_ids_of
from graphlabel.ingest.related.lookups import merged_lookups, naming_columns
from graphlabel.ingest.schemas.limits import LimitExceededError, Limits
from graphlabel.ingest.schemas.options import Options
from graphlabel.ingest.schemas.preview import FilePreview
from graphlabel.ingest.schemas.report import FileReport, LinkReport, Part, TableReport
from graphlabel.ingest.schemas.upload import (
    ANY_PART,
    Ingested,
    Previewed,
    Relabeled,
    SentPart,
    Upload,
)

__all__ = [
    "ANY_PART",
    "LABEL_WARNINGS",
    "AddedTableRows",
    "DatasetBody",
    "FilePreview",
    "FileReport",
    "Ingested",
    "KeyIndex",
    "KnownRows",
    "LabelsBody",
    "LimitExceededError",
    "Limits",
    "LinkReport",
    "NewNodesBody",
    "Options",
    "Outline",
    "Part",
    "Previewed",
    "ReadAddition",
    "Relabeled",
    "RelatedRequest",
    "Reviewer",
    "ReviewerLabelsBody",
    "SentLabels",
    "SentPart",
    "TableReport",
    "TableRows",
    "Upload",
    "arrivals",
    "check_outline",
    "encode_again",
    "feature_removers",
    "known_ids_in",
    "merge_labels",
    "merged_lookups",
    "named_nodes",
    "naming_columns",
    "node_ids_of",
    "node_index",
    "preview_files",
    "read_added_files",
    "read_added_json",
    "read_beside_added",
    "read_files",
    "read_json",
    "read_new_nodes",
    "read_related_request",
    "read_sent_labels",
    "related_arrivals",
    "to_patch",
    "to_related_patch",
    "values_of_new_nodes",
]
