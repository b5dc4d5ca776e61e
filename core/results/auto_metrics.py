"""What `auto` says about itself. Every figure comes from labels that were held out."""

from pydantic import BaseModel, ConfigDict, Field


class Figures(BaseModel):
    model_config = ConfigDict(frozen=True)


class Interval(Figures):
    accuracy: float
    low: float
    high: float


class ClassEstimate(Interval):
    """For the nodes that were given this label. A tag's `accuracy` is thus its precision."""

    label: str
    nodes: int
    recall: float | None = Field(default=None, description="A tag's. Null for a class.")
    f1: float | None = Field(default=None, description="A tag's. Null for a class.")


class Estimate(Interval):
    """The accuracy over all nodes without a train label, with a 90% interval.

    With tags, an answer is right if its whole list is.
    """

    checked: int = Field(description="The held-out labels that it rests on.")
    per_class: list[ClassEstimate]
    micro_f1: float | None = Field(
        default=None, description="Over all pairs of a node and a tag. Null without tags."
    )
    micro_f1_low: float | None = None
    micro_f1_high: float | None = None


class CandidateScore(Figures):
    name: str
    uses_graph: bool
    self_trained: bool
    held_out_accuracy: float | None = Field(description="Null if no label could be held out.")
    weight: float = Field(description="Its share of the say in the final labels.")
    held_out_micro_f1: float | None = Field(default=None, description="Null without tags.")


class SelfTrainingGain(Figures):
    """Held-out accuracy without the self-trained candidates, and with them."""

    before: float
    after: float
    weight: float = Field(description="The self-trained candidates' share of the say.")


class PrecisionPoint(Figures):
    min_confidence: float
    coverage: float = Field(description="The share of unlabelled nodes that are this confident.")
    precision: float
    low: float = Field(description="The precision is at least this, with 90% confidence.")


class ClassPrecision(Figures):
    label: str
    nodes: int
    precision: float | None = Field(description="Null if the class is absent.")
    low: float | None


class ExpansionEstimate(Figures):
    """The pseudo-labels of the expanded set."""

    nodes: int
    coverage: float = Field(description="Their share of the unlabelled nodes.")
    precision: float | None = Field(description="Null if there are none.")
    low: float | None
    per_class: list[ClassPrecision]
    curve: list[PrecisionPoint] = Field(description="From the surest nodes to all of them.")


class RankingPoint(Figures):
    threshold: float = Field(description="The least probability of the class that is accepted.")
    count: int = Field(description="The nodes without a train label that reach it.")
    precision: float
    recall: float


class ClassRanking(Figures):
    """How well sorting the nodes by one class's probability finds that class."""

    label: str
    average_precision: float
    curve: list[RankingPoint] = Field(description="From the highest threshold to the lowest.")
