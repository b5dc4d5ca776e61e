"""The columns in which a graph tool keeps its drawing and its own state."""

from graphlabel.ingest.content import column_names
from graphlabel.ingest.content.cells import matches
from graphlabel.ingest.content.tables import Table
from graphlabel.ingest.schemas.report import ColumnRoles, column_report

_CYTOSCAPE = ("suid", "selected", "sharedname", "sharedinteraction", "idoriginal")
# As in Gephi's tables and Sigma's JSON. Only a colour's code tells them from a user's own.
_DRAWING = ("x", "y", "size", "color", "z")
_COLOR = r"^(#[0-9a-f]{3,8}|rgba?\(.*\))$"
# Colours are often chosen by class, and would give the labels away.
_REASON = "It belongs to the exporting tool's drawing or bookkeeping."


def bookkeeping_roles(table: Table, free: list[str]) -> ColumnRoles:
    """Those that the format marked, and Cytoscape's, which it writes into every format."""
    names = [name for name in free if name in table.bookkeeping]
    marks = column_names.find(table.cells, _CYTOSCAPE)
    if "SUID" in marks or len(marks) > 1:
        names += [name for name in marks if name in free]
    drawing = column_names.find(free, _DRAWING)
    if {column_names.plain(name) for name in drawing} >= set(_DRAWING[:4]):
        color = column_names.find(drawing, ("color",))[0]
        if table[color].is_text and matches(table.cells[color][:100], _COLOR).all():
            names += drawing
    return {name: column_report(name, "ignored", _REASON) for name in names}
