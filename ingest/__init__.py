"""Users' files, as they come, to a `core` dataset."""

from graphlabel.ingest.bodies import DatasetBody, LabelsBody, NewNodesBody
from graphlabel.ingest.options import LimitExceededError, Limits, Options
from graphlabel.ingest.report import FileReport, Part
from graphlabel.ingest.upload import Ingested, Relabeled, Upload

__all__ = [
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
]
