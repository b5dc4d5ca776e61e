"""A file's edges as an undirected relation."""

import pyarrow as pa

from graphlabel.core.arrays import Sparse
from graphlabel.core.data.edges import build_adjacency
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content.cells import positions
from graphlabel.ingest.findings import Findings, all_warnings
from graphlabel.ingest.interpretation.draft import EdgeRows
from graphlabel.ingest.messages import count


def to_relation(edges: EdgeRows, ids: pa.Array) -> tuple[Sparse, Findings]:
    context, repeated = edges.context, edges.context.options.repeated_edges
    sources, targets = (
        positions(end.distinct, ids)[end.codes] for end in (edges.sources, edges.targets)
    )
    try:
        adjacency = build_adjacency(sources, targets, edges.weights, len(ids), repeated)
    except InvalidInputError as error:
        raise InvalidInputError(error.code, f"{context.file}: {error.detail}") from error
    details = {}
    if adjacency.self_loops:
        details["self_loops_dropped"] = f"dropped {count(adjacency.self_loops, 'self-loop')}."
    if adjacency.zero_weights:
        dropped = count(adjacency.zero_weights, "edge")
        details["zero_weights_dropped"] = f"dropped {dropped} of weight 0."
    if adjacency.repeats:
        details["repeated_edges_merged"] = (
            f"merged {count(adjacency.repeats, 'repeated edge')} by the {repeated} of the "
            "weights. The option repeated_edges chooses sum or max."
        )
    if adjacency.reciprocal and edges.columns:
        details["reciprocal_edges_merged"] = (
            f"merged {count(adjacency.reciprocal, 'edge')} listed in both directions. "
            "Edges are undirected, and take the weight of the heavier direction."
        )
    if not adjacency.matrix.nnz and context.part == "edges":
        details["no_edges"] = "it holds no edges."
    return adjacency.matrix, all_warnings(context.warning(*each) for each in details.items())
