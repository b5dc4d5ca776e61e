"""The columns in which a graph tool keeps its drawing and its own state."""

from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.schemas.report import ColumnRoles, column_report

_CYTOSCAPE = ("suid", "selected", "sharedname", "sharedinteraction", "idoriginal")
# Colours are often chosen by class, and would give the labels away.
_REASON = "It belongs to the exporting tool's drawing or bookkeeping."


def bookkeeping_roles(table: Table, free: list[str]) -> ColumnRoles:
    """Those that the format marked, and Cytoscape's, which it writes into every format."""
    names = [name for name in free if name in table.bookkeeping]
    marks = column_names.find(table.cells, _CYTOSCAPE)
    if "SUID" in marks or len(marks) > 1:
        names += [name for name in marks if name in free]
    return {name: column_report(name, "ignored", _REASON) for name in names}
