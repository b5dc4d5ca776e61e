"""Changes to a stored dataset's labels."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from graphlabel.core.data.dataset import Dataset
from graphlabel.ingest.assembly.checks import label_warnings
from graphlabel.ingest.content.cells import is_among
from graphlabel.ingest.formats import read_content
from graphlabel.ingest.interpretation.files import Pieces
from graphlabel.ingest.interpretation.labels import combine
from graphlabel.ingest.readers.bodies import LabelsBody
from graphlabel.ingest.readers.files import check_options_matched, start_readings, with_header
from graphlabel.ingest.readers.json_bodies import label_roles, label_table
from graphlabel.ingest.reading import OtherIds, Reading
from graphlabel.ingest.schemas.options import Limits, Options
from graphlabel.ingest.schemas.upload import Relabeled, Upload


def merge_labels(
    dataset: Dataset,
    changes: LabelsBody | Upload,
    options: Options | None = None,
    limits: Limits | None = None,
) -> Relabeled:
    """Rows merge by id. An empty label removes one, and what a row leaves out is kept."""
    options, limits = options or Options(), limits or Limits()
    ids = pa.array(dataset.node_ids, pa.string())
    pieces = Pieces(order=ids, order_file="the dataset")
    if isinstance(changes, Upload):
        (reading,) = start_readings([replace(changes, part="labels")], options, limits)
        reading.others = OtherIds(lambda: [ids])
        pieces.add(with_header(read_content(changes.file, reading), reading), reading)
        check_options_matched(options, [reading])
    else:
        reading = Reading("labels", "labels", options, limits, rows=len(changes.labels))
        table = label_table(changes.labels, reading.file)
        has_label = np.array(["label" in row.model_fields_set for row in changes.labels], bool)
        pieces.add_nodes("", table.keep(has_label), reading, label_roles())
        if not has_label.all():
            roles = {name: role for name, role in label_roles().items() if name != "label"}
            pieces.add_nodes("", table.keep(~has_label), reading, roles)
    for rows in pieces.labels:
        rows.id_column.refuse(
            ~is_among(rows.ids.distinct, ids)[rows.ids.codes],
            "unknown_id",
            "the dataset has no node {}. Correct the id, or remove the row.",
        )
    labels = combine(ids, pieces.labels, dataset.labels)
    warnings = reading.warnings + label_warnings(replace(dataset, labels=labels))
    return Relabeled(labels, [reading.report()], warnings)
