"""Files that were sent as one graph, though they look like the tables of a database."""

from collections.abc import Sequence

from graphlabel.core.errors import Notice
from graphlabel.ingest.interpretation.file_record import FileRecord
from graphlabel.ingest.messages import quote
from graphlabel.ingest.related.inference.names import column_names_of, mean_the_same, table_nouns


def related_files_warnings(files: Sequence[FileRecord]) -> list[Notice]:
    """A feature that is named for another file is a key, and the files have ids of their own."""
    tables = [file for file in files if file.context.part in ("nodes", "features")]
    nouns = table_nouns([file.context.stem for file in tables])
    for file in tables if len(tables) > 1 else ():
        names = [column.name for column in file.findings.columns if column.role != "id"]
        for column, name in column_names_of(names).items():
            for other in tables if name.is_id else ():
                if other is not file and mean_the_same(name.stem, nouns[other.context.stem]):
                    detail = (
                        f"{file.context.file}: column {quote(column)} seems to refer to "
                        f"{other.context.file}, yet rows with the same id in both became one node. "
                        "If they are the tables of a database, send them as the part tables."
                    )
                    return [Notice(code="files_look_related", detail=detail)]
    return []
