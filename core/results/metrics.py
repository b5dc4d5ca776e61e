"""The figures that a job reports. Accuracies and probabilities run from 0 to 1."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from graphlabel.core.results.auto_metrics import (
    CandidateScore,
    ClassRanking,
    Estimate,
    ExpansionEstimate,
    Figures,
    SelfTrainingGain,
)

Stage = Literal["first", "second", "final"]
SplitName = Literal["train", "val", "test", "estimate"]


class Scored(Figures):
    """Which answers were scored, and against which labels."""

    stage: Stage = Field(description="`final` is the delivered labels; the others pool all runs.")
    model: str
    split: SplitName


class StageScore(Scored):
    support: int = Field(description="The nodes scored.")
    accuracy: float = Field(description="With tags, the share whose whole list is right.")
    accuracy_std: float | None = Field(description="The spread over runs.")
    macro_f1: float | None
    micro_f1: float | None = Field(
        default=None, description="Over all pairs of a node and a tag. Null without tags."
    )


class ClassScore(Scored):
    label: str
    support: int
    precision: float
    recall: float
    f1: float


class Confusion(Scored):
    labels: list[str]
    matrix: list[list[float]] = Field(
        description="Nodes by true class (rows) and answer (columns), as a mean over runs."
    )


class TrainingCurve(Figures):
    """Losses by epoch, as means over the runs that were still training."""

    stage: Stage
    model: str
    epochs_per_point: int = 1
    train_loss: list[float]
    val_loss: list[float] | None
    mean_epochs: float = Field(description="The epochs that a run trained for, on average.")
    stopped_early: int = Field(description="The runs that early stopping ended.")


class LaplacianWeights(Figures):
    """Co-GCN's π in one layer of one view's network, as means over runs."""

    view: str
    layer: int = Field(description="1 is the hidden layer, 2 the output layer.")
    kept: dict[str, float] = Field(description="By graph, at the epoch whose weights were kept.")
    epochs_per_point: int
    history: dict[str, list[float]] = Field(description="By graph, from before the first epoch.")


class Laplacians(Figures):
    """The graphs that a multi-view method drew on: one for each view and uploaded relation."""

    graphs: list[str]
    distances: list[list[float]] = Field(
        description="The Frobenius distance between each two graphs' D^-½ A D^-½."
    )
    weights: list[LaplacianWeights] = Field(description="Empty unless the method learns them.")


class Metrics(BaseModel):
    model_config = ConfigDict(frozen=True)

    stages: list[StageScore] = []
    per_class: list[ClassScore] = []
    confusion: list[Confusion] = []
    curves: list[TrainingCurve] = []
    laplacians: Laplacians | None = None
    estimate: Estimate | None = None
    candidates: list[CandidateScore] = []
    self_training: SelfTrainingGain | None = None
    expansion: ExpansionEstimate | None = None
    baseline: float | None = Field(
        default=None, description="The estimated accuracy of always answering the largest class."
    )
    ranking: list[ClassRanking] = []
