"""A file's edges as an undirected relation, and as the rows that were sent."""

import pyarrow as pa

from graphlabel.core.arrays import Sparse
from graphlabel.core.data.edges import Adjacency, EdgeRows, build_adjacency, kept_edge_rows
from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest.content.cells import positions
from graphlabel.ingest.findings import Findings, all_warnings
from graphlabel.ingest.interpretation.draft import EdgeList
from graphlabel.ingest.messages import count


def to_relation(edges: EdgeList, ids: pa.Array) -> tuple[Sparse, EdgeRows | None, Findings]:
    """There are rows only if they say more than the matrix: a direction, or other columns."""
    context, repeated = edges.context, edges.context.options.repeated_edges
    sources, targets = (
        positions(end.distinct, ids)[end.codes] for end in (edges.sources, edges.targets)
    )
    try:
        adjacency = build_adjacency(sources, targets, edges.weights, len(ids), repeated)
    except InvalidInputError as error:
        raise InvalidInputError(error.code, f"{context.file}: {error.detail}") from error
    directed, rows = _is_directed(edges, adjacency), None
    if directed or edges.columns:
        rows = kept_edge_rows(EdgeRows(sources, targets, edges.weights, directed, edges.columns))
    return adjacency.matrix, rows, _merge_warnings(edges, adjacency, directed)


def _is_directed(edges: EdgeList, adjacency: Adjacency) -> bool:
    for stated in (edges.context.options.directed, edges.directed):
        if stated is not None:
            return stated
    return adjacency.is_partly_reciprocal if edges.ends else not adjacency.is_symmetric


def _merge_warnings(edges: EdgeList, adjacency: Adjacency, directed: bool) -> Findings:
    context, repeated = edges.context, edges.context.options.repeated_edges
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
    if adjacency.reciprocal and edges.ends:
        direction = (
            "The method auto also reads each direction by itself."
            if directed
            else "The option directed would keep the directions too."
        )
        details["reciprocal_edges_merged"] = (
            f"merged {count(adjacency.reciprocal, 'edge')} listed in both directions. The "
            f"undirected graph has each once, with the heavier direction's weight. {direction}"
        )
    if not adjacency.matrix.nnz and context.part == "edges":
        details["no_edges"] = "it holds no edges."
    return all_warnings(context.warning(*each) for each in details.items())
