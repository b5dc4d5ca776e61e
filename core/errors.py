"""What can go wrong, and what is merely worth a warning."""

from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict, Field


class GraphLabelError(Exception):
    """The base of every error that graphlabel raises on purpose.

    `code` is stable, for programs. `detail` names the cause and the mend, for people.
    """

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class InvalidInputError(GraphLabelError, ValueError):
    """The data or the spec cannot be used as it is."""


class TrainingError(GraphLabelError):
    """Training ended without a result, and would end the same way if it were repeated."""


class Notice(BaseModel):
    """A warning that travels with a dataset or a job."""

    model_config = ConfigDict(frozen=True)

    code: str = Field(description="A stable name for this kind of warning.")
    detail: str = Field(description="What was found, and what to do about it.")


def list_names(names: Sequence[str]) -> str:
    """The first few, quoted, for a message."""
    return ", ".join(map(repr, names[:5])) + (" and more" if len(names) > 5 else "")
