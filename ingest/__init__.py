"""Users' files, as they come, to a `core` dataset."""

from graphlabel.ingest.assembly.checks import LABEL_WARNINGS
from graphlabel.ingest.readers.bodies import DatasetBody, LabelsBody, NewNodesBody
from graphlabel.ingest.readers.files import read_files
from graphlabel.ingest.readers.json_bodies import read_json
from graphlabel.ingest.readers.label_changes import merge_labels
from graphlabel.ingest.readers.new_nodes import read_new_nodes
from graphlabel.ingest.schemas.options import LimitExceededError, Limits, Options
from graphlabel.ingest.schemas.report import FileReport, Part
from graphlabel.ingest.schemas.upload import Ingested, Relabeled, Upload

__all__ = [
    "LABEL_WARNINGS",
    "DatasetBody",
    "FileReport",
    "Ingested",
    "LabelsBody",
    "LimitExceededError",
    "Limits",
    "NewNodesBody",
    "Options",
    "Part",
    "Relabeled",
    "Upload",
    "merge_labels",
    "read_files",
    "read_json",
    "read_new_nodes",
]
