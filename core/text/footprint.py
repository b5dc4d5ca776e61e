"""The memory that an encoder and its vectors take, judged without opening the model."""

from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.text.choice import DEFAULT_ENCODER, encoded_tables

LIBRARY_BYTES = 200 * 2**20
"""What importing sentence-transformers adds to a process that has torch."""


def encoder_bytes(name: str) -> int:
    """At work. A model other than the default is taken to be of BERT-base's size."""
    return LIBRARY_BYTES + (300 if name == DEFAULT_ENCODER else 1000) * 2**20


def vector_bytes(shape: DatasetShape, name: str) -> int:
    dimensions = 384 if name == DEFAULT_ENCODER else 768
    texts = shape.nodes * sum(view.text_columns for view in shape.views)
    return 4 * dimensions * (texts + sum(encoded_tables(shape).values()))
