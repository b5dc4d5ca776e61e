"""Every format that can be read. In each list, the first that fits a file reads it."""

from typing import IO

from graphlabel.ingest.formats.arrays.matlab import is_matlab, read_matlab
from graphlabel.ingest.formats.arrays.matrix_market import is_matrix_market, read_matrix_market
from graphlabel.ingest.formats.arrays.numpy_files import is_npy, is_npz, read_npy, read_npz
from graphlabel.ingest.formats.format import Format
from graphlabel.ingest.formats.graphs.gexf import is_gexf, read_gexf
from graphlabel.ingest.formats.graphs.gml import is_gml, read_gml
from graphlabel.ingest.formats.graphs.graphml import is_graphml, read_graphml
from graphlabel.ingest.formats.graphs.neighbor_lists import (
    has_colons_after_nodes,
    is_adjacency_list,
    read_adjacency_list,
    read_sif,
)
from graphlabel.ingest.formats.graphs.pajek import is_pajek, read_pajek
from graphlabel.ingest.formats.graphs.xml_files import is_xml
from graphlabel.ingest.formats.json_files import is_json, read_json_file
from graphlabel.ingest.formats.tables.delimited import read_delimited
from graphlabel.ingest.formats.tables.networkx_edges import is_networkx_edges, read_networkx_edges
from graphlabel.ingest.formats.tables.parquet import is_parquet, read_parquet
from graphlabel.ingest.formats.tables.word2vec import is_word2vec, read_word2vec
from graphlabel.ingest.formats.tables.xlsx import is_xlsx, read_xlsx
from graphlabel.ingest.formats.unsupported import (
    is_unsupported,
    refuse_by_extension,
    refuse_other_xml,
    refuse_unsupported,
)

ZIP_FORMATS: list[Format[list[str], IO[bytes]]] = [
    Format(is_xlsx, read_xlsx, is_document=True),
    Format(is_npz, read_npz),
]
"""Told from the names of an archive's members."""

BINARY_FORMATS: list[Format[bytes, IO[bytes]]] = [
    Format(is_npy, read_npy),
    Format(is_parquet, read_parquet),
    Format(is_matlab, read_matlab),
    Format(is_unsupported, refuse_unsupported),
    Format(is_gexf, read_gexf, is_document=True),
    Format(is_graphml, read_graphml, is_document=True),
    Format(is_xml, refuse_other_xml, is_document=True),
]
"""Told from a file's first bytes."""

TEXT_FORMATS: list[Format[str, str]] = [
    Format(is_json, read_json_file, extensions=("json", "jsonl", "ndjson"), is_document=True),
    Format(is_gml, read_gml, extensions=("gml",), is_document=True),
    Format(is_pajek, read_pajek, is_document=True),
    Format(is_adjacency_list, read_adjacency_list, extensions=("adjlist",)),
    Format(has_colons_after_nodes, read_adjacency_list, parts=("edges", "graph")),
    Format(lambda text: False, read_sif, extensions=("sif",)),
    Format(lambda text: False, refuse_by_extension, extensions=("lgl", "tgf")),
    Format(is_word2vec, read_word2vec, parts=("features", "nodes")),
    Format(is_matrix_market, read_matrix_market, extensions=("mtx",)),
    Format(is_networkx_edges, read_networkx_edges, parts=("edges", "graph")),
    Format(lambda text: True, read_delimited),
]
"""Told from the decoded text of a file that is in none of the formats above."""
