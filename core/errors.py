"""What can go wrong, and what is merely worth a warning."""

from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict, Field


class GraphLabelError(Exception):
    """The base of every error that graphlabel raises on purpose.

    Parameters
    ----------
    code : str
        A stable name for the kind of error, for programs to match on.
    detail : str
        The cause and what to do about it, for people. It is also the error's text.

    Examples
    --------
    >>> from graphlabel import core
    >>> try:
    ...     core.label(core.from_arrays(edges=[[0, 1]], labels={0: "cat"}))
    ... except core.GraphLabelError as error:
    ...     print(error.code)
    too_few_classes
    """

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail

    def __reduce__(self) -> tuple[object, ...]:
        # Errors cross between processes, and a subclass's constructor may take other arguments.
        return type(self).__new__, (type(self), *self.args), self.__dict__


class InvalidInputError(GraphLabelError, ValueError):
    """The data or the spec cannot be used as it is. This is also a `ValueError`.

    Parameters
    ----------
    code : str
        A stable name for the fault.
    detail : str
        What is wrong, and how to mend it.

    Examples
    --------
    >>> from graphlabel import core
    >>> try:
    ...     core.from_arrays(edges=[[0, 7]], labels=["cat", "dog"])
    ... except core.InvalidInputError as error:
    ...     print(error.code, error.detail)
    unknown_id `edges` names the row 7, but the rows are 0 to 1.
    """


class TrainingError(GraphLabelError):
    """Training ended without a result, and would end the same way if it were repeated.

    Parameters
    ----------
    code : str
        A stable name for the cause, such as "diverged" or "out_of_memory".
    detail : str
        What happened, and what to change.

    Examples
    --------
    >>> from graphlabel import core
    >>> dataset = core.from_arrays(edges=[[0, 1]], features=[[1e38], [-1e38]], labels=["a", "b"])
    >>> reckless = {"name": "gcn", "learning_rate": 1e6}
    >>> try:
    ...     core.label(dataset, {"method": "supervised", "model": reckless, "normalize": "none"})
    ... except core.TrainingError as error:
    ...     print(error.code)
    diverged
    """


class Notice(BaseModel):
    """A warning that travels with a dataset or a job."""

    model_config = ConfigDict(frozen=True)

    code: str = Field(description="A stable name for this kind of warning.")
    detail: str = Field(description="What was found, and what to do about it.")


def list_names(names: Sequence[str]) -> str:
    """The first few, quoted, for a message."""
    return ", ".join(map(repr, names[:5])) + (" and more" if len(names) > 5 else "")
