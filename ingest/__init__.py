"""Users' files, as they come, to a `core` dataset."""

from graphlabel.ingest.bodies import DatasetBody, LabelsBody, NewNodesBody
from graphlabel.ingest.checks import LABEL_WARNINGS
from graphlabel.ingest.files import read_files
from graphlabel.ingest.json_bodies import read_json
from graphlabel.ingest.new_nodes import read_new_nodes
from graphlabel.ingest.options import LimitExceededError, Limits, Options
from graphlabel.ingest.relabel import merge_labels
from graphlabel.ingest.report import FileReport, Part
from graphlabel.ingest.upload import Ingested, Relabeled, Upload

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
