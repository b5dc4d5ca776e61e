"""What the service answers. Fields and values that a newer service adds do no harm."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from graphlabel.core.errors import Notice
from graphlabel.core.results.result import TextEncoding

Tags = Annotated[list[str] | None, Field(exclude_if=lambda tags: tags is None)]
"""The list that the label beside it is joined from. None where a node has one class, or none."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class LabelCounts(Record):
    # The service sends `pseudo` only if there are some, so `dict()` of this has it only then.
    model_config = ConfigDict(extra="allow")

    train: int
    val: int
    test: int

    @property
    def pseudo(self) -> int:
        return int(dict(self).get("pseudo", 0))


class View(Record):
    name: str
    dimensions: int


class Relation(Record):
    name: str
    edges: int
    directed: bool
    columns: list[str]


class Table(Record):
    name: str
    rows: int
    id_column: str | None
    key_columns: list[str] = []
    target: bool = False


class Link(Record):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    source: str = Field(alias="from")
    to: str | None
    declared: bool
    matched: float
    used: bool = True


class Dataset(Record):
    """The description of a dataset that the service has stored. `Client.upload` returns one.

    Attributes
    ----------
    id : str
        The service's name for it.
    name : str or None
        The name that it was given.
    parent_id : str or None
        The dataset that `add_labels` made it from.
    nodes, edges : int
        How many of each it has.
    classes : list of str
        The classes of its labels, or their tags.
    multi_label : bool
        Whether a node has a list of tags, and not one class.
    label_separator : str or None
        What joins a node's tags into its `label`.
    tag_counts : dict or None
        How many labelled nodes have each tag.
    labeled : LabelCounts
        How many `train`, `val` and `test` labels it has. `pseudo` counts those of `train` that a
        model made.
    views : list of View
        The `name` and the number of `dimensions` of each feature matrix.
    relations : list of Relation
        For each set of edges: its `name`, its `edges`, whether it is `directed`, and its `columns`.
    target_table : str or None
        Among related tables, the one whose rows are the nodes.
    tables : list of Table
        For each related table: its `name`, its `rows`, and its key as `id_column` and
        `key_columns`.
    links : list of Link
        For each link between them: its `source` column, the one that it leads `to`, whether it
        was `declared`, the share of its values that were `matched`, and whether it is `used`.
    warnings : list of Notice
        What was odd about the data, each with a `code` and a `detail`.
    files : list of dict
        How each file was understood.
    created_at : datetime
        When it was stored.

    Examples
    --------
    >>> from graphlabel import Client
    >>> client = Client()
    >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
    >>> dataset.nodes, dataset.edges, dataset.classes, dataset.labeled.train
    (4, 2, ['cat', 'dog'], 2)
    """

    id: str
    name: str | None
    parent_id: str | None
    nodes: int
    edges: int
    classes: list[str]
    multi_label: bool = False
    label_separator: str | None = None
    tag_counts: dict[str, int] | None = None
    labeled: LabelCounts
    views: list[View]
    relations: list[Relation] = []
    target_table: str | None = None
    tables: list[Table] = []
    links: list[Link] = []
    warnings: list[Notice]
    files: list[dict[str, Any]] = Field(repr=False)
    created_at: datetime


class Progress(Record):
    stage: str
    fraction: float


class Job(Record):
    """A job as it stood when it was fetched. `Client.job` fetches it again.

    Attributes
    ----------
    id : str
        The service's name for it.
    dataset_id, dataset_name : str
        The dataset that it labels. The name may be None.
    status : {"queued", "running", "succeeded", "failed", "canceled"}
        How far it has come.
    spec : dict
        Its spec, with every default filled in. It can be sent again.
    progress : Progress
        The name of its `stage`, and the `fraction` of the job that is done.
    attempt : int
        How many times a worker has started on it.
    device : str or None
        Where it ran.
    text_encoder : TextEncoding or None
        The `model` that encoded its text columns and its `revision`, if one did.
    warnings : list of Notice
        What was odd about the job, each with a `code` and a `detail`.
    error : Notice or None
        Why it failed.
    created_at, started_at, finished_at : datetime
        When it was queued, last started and ended. The last two are None until then.

    Examples
    --------
    >>> from graphlabel import Client
    >>> client = Client()
    >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
    >>> job = client.submit(dataset, method="label_propagation")
    >>> job.dataset_id == dataset.id, job.spec["method"]
    (True, 'label_propagation')
    """

    id: str
    dataset_id: str
    dataset_name: str | None
    status: str
    spec: dict[str, Any]
    progress: Progress
    attempt: int
    device: str | None
    text_encoder: TextEncoding | None = None
    warnings: list[Notice]
    error: Notice | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @property
    def finished(self) -> bool:
        """Whether it has succeeded, failed or been canceled.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... )
        >>> result.job.finished
        True
        """
        return self.finished_at is not None


class LabelRow(Record):
    node_id: str
    label: str
    labels: Tags = None
    confidence: float
    source: str
    probabilities: dict[str, float] | None = None
    given_label: str | None = None
    given_labels: Tags = None
    given_split: str | None = None
    attributes: dict[str, Any] | None = None


class PredictedRow(LabelRow):
    novelty: float | None = None
    """None from a service of the first release."""


class ExpandedRow(Record):
    node_id: str
    label: str
    labels: Tags = None
    source: str
    rank: int | None
    score: float | None
    probabilities: dict[str, float] | None = None
    attributes: dict[str, Any] | None = None


class SuspectRow(Record):
    node_id: str
    label: str
    labels: Tags = None
    suggested_label: str
    suggested_labels: Tags = None
    score: float


class SuggestionRow(Record):
    node_id: str
    score: float


class Caller(Record):
    name: str | None
    role: str
