"""The guard against a matrix that is small in its file and huge in memory."""

from graphlabel.ingest.context import FileContext
from graphlabel.ingest.schemas.limits import LimitExceededError


def check_declared_shape(rows: int, columns: int, values: int, context: FileContext) -> None:
    """A few bytes can declare a sparse matrix of any size."""
    context.limits.check("nodes", rows, context.file)
    context.limits.check("values", values, context.file)
    context.limits.check("nodes" if rows == columns else "dimensions", columns, context.file)
    if rows > 100 * values + 100_000:
        raise LimitExceededError(
            "limit_exceeded",
            f"{context.file} declares {rows:,} rows but holds only {values:,} values. "
            "Correct its shape.",
        )
