"""What a job gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.data.labelling import Labelling
from graphlabel.core.errors import Notice
from graphlabel.core.results.metrics import Metrics

Progress = Callable[[str, float], None]
"""Hears the stage's name and the share of the job that is done. Raising from it stops the job."""


class Source(IntEnum):
    GIVEN = 0
    PSEUDO = 1
    PREDICTED = 2


@dataclass(frozen=True, eq=False)
class Expansion:
    """Pseudo-labelled nodes, the most confident first. The given labels are not among them."""

    nodes: Ints
    targets: Ints
    """Positions in the result's classes. A second stage may overrule them in the final labels."""
    scores: Floats


@dataclass(frozen=True, eq=False)
class Review:
    """Where a person's attention is worth the most."""

    suspects: Ints
    """Every node with a given label, the most doubtful first."""
    suggested_targets: Ints
    suspect_scores: Floats
    suggestions: Ints
    """Unlabelled nodes, the most worth labelling first."""
    suggestion_scores: Floats


@dataclass(frozen=True, eq=False)
class Embedding:
    """Some nodes, or all, placed in the plane."""

    nodes: Ints
    points: Floats


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """All that labelling new nodes needs, beside the dataset: JSON and plain arrays."""

    config: Mapping[str, Any]
    arrays: Mapping[str, NDArray[Any]]


class TextEncoding(BaseModel):
    """The sentence encoder that read a job's text columns."""

    model_config = ConfigDict(frozen=True)

    model: str = Field(description="Its name on the hub, or its folder.")
    revision: str = Field(description="Its commit on the hub, or a hash of the folder's content.")
    encoded_cells: int = Field(description="The cells whose vectors no earlier job had stored.")


@dataclass(frozen=True, eq=False)
class Result(Labelling):
    """What `label` returns. Its arrays have a row for each node, in the dataset's order.

    Attributes
    ----------
    classes : tuple of str
        The classes of the train labels. A class seen only in val or test labels is not learned.
        With tags, each is a whole list that some node was given or answered, joined by `separator`.
    targets : array of shape [nodes]
        Each node's position in `classes`. Given labels are unchanged.
    confidence : array of shape [nodes]
        The probability of the node's label. With tags, the chance that the whole list is right.
    sources : array of shape [nodes]
        0 for a given label, 1 for a pseudo-label and 2 for any other prediction.
    probabilities : array of shape [nodes, classes]
        The probability of every class. With tags it is [nodes, tags], and each is a tag's own.
    first_stage_probabilities : array of shape [nodes, classes]
        The same before self-training. For a method with one stage, it equals `probabilities`.
    expansion : Expansion
        The pseudo-labelled `nodes`, the surest first, with their `targets` and `scores`.
    metrics : Metrics
        What the API's metrics route gives, as a pydantic model.
    warnings : tuple of Notice
        What was odd about the job, each with a `code` and a `detail`.
    device : str
        Where it ran: "cpu" or "cuda".
    model : TrainedModel or None
        What `Predictor` needs to label new nodes. It is None if a `Backbone` gave the labels.
    review : Review or None
        For `auto`, the suspects and suggestions, in the form that `review` returns.
    text_encoder : TextEncoding or None
        The `model` that encoded the text columns and its `revision`, if one did.
    tags : tuple of str
        With tags, those of the train labels, which name the columns of `probabilities`.
    separator : str or None
        With tags, what joins those of a list. It is None where a node has one class.

    Examples
    --------
    >>> from graphlabel import core
    >>> dataset = core.from_arrays(edges=[[0, 1], [2, 3]], labels={0: "cat", 2: "dog"})
    >>> result = core.label(dataset, {"method": "label_propagation"})
    >>> result.classes, result.targets.tolist(), result.probabilities.shape
    (('cat', 'dog'), [0, 0, 1, 1], (4, 2))
    """

    confidence: Floats
    sources: Ints
    probabilities: Floats
    first_stage_probabilities: Floats
    expansion: Expansion
    metrics: Metrics
    warnings: tuple[Notice, ...]
    device: str
    model: TrainedModel | None = None
    review: Review | None = None
    text_encoder: TextEncoding | None = None

    @property
    def labels(self) -> list[str]:
        """Each node's class, by name.

        Examples
        --------
        >>> from graphlabel import core
        >>> dataset = core.from_arrays(edges=[[0, 1], [2, 3]], labels={0: "cat", 2: "dog"})
        >>> core.label(dataset, {"method": "label_propagation"}).labels
        ['cat', 'cat', 'dog', 'dog']
        """
        return [self.classes[target] for target in self.targets]
