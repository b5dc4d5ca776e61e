"""Job specs: which method to run, and how. A dumped spec can be parsed again."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError, model_validator

from graphlabel.core.errors import InvalidInputError
from graphlabel.core.specs.networks import APPNP, ARMA, GCN, SGC, ModelSpec, Strict
from graphlabel.core.specs.view_networks import ViewModel, ViewModelSpec

DEFAULT_METHOD = "auto"
_ALPHA = 0.4

Runs = Annotated[
    int, Field(ge=1, le=1000, description="Networks trained from different random weights.")
]
ClassName = Annotated[str, Field(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")]
Description = Annotated[str, Field(max_length=2000, pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")]
Effort = Literal["fast", "balanced", "best"]
Normalize = Literal["none", "rows", "auto"]
Metric = Literal["cosine", "euclidean", "auto"]


class MethodSpec(Strict):
    """The fields that every method takes."""

    seed: int = Field(0, ge=0, lt=2**63, description="On a CPU, a seed fixes the labels.")
    alpha: float = Field(
        _ALPHA, ge=0, le=1, description="The share of all nodes ranked into the expanded set."
    )
    normalize: Normalize = Field(
        "auto",
        description="`rows` scales each row to sum to one. `auto` standardises dense views and "
        "leaves sparse or 0/1 views alone.",
    )
    neighbors: int = Field(
        9, ge=1, le=256, description="Neighbours of each node in a graph built from features."
    )
    metric: Metric = Field(
        "auto", description="The distance in built graphs. `auto` chooses for each view."
    )
    sigma: Annotated[float, Field(gt=0)] | Literal["auto"] = Field(
        "auto", description="A built edge weighs exp(-distance / sigma²). `auto` fits the data."
    )

    @property
    def described_classes(self) -> Collection[str]:
        """The classes that the spec itself names, with or without labels."""
        return getattr(self, "class_descriptions", ())

    def preparation(self) -> dict[str, Any]:
        """The fields that another method needs to see the data as this one does."""
        return self.model_dump(include={"seed", "normalize", "neighbors", "metric", "sigma"})


class Auto(MethodSpec):
    """Train varied candidates, and weigh them by how well they predict held-out labels."""

    method: Literal["auto"] = "auto"
    effort: Effort = "balanced"
    text_encoder: str = Field(
        default="auto",
        min_length=1,
        description="The sentence encoder for text columns: `auto` for the default, `none` for "
        "word counts alone, or a model that the service offers.",
    )
    target_precision: Annotated[float, Field(gt=0, lt=1)] | None = Field(
        default=None,
        description="Expand the labels as far as the evidence supports this precision.",
    )
    alpha: Annotated[float, Field(ge=0, le=1)] | None = Field(  # type: ignore[assignment]
        default=_ALPHA,
        description="The share of each class ranked into the expanded set. "
        "Not with `target_precision`.",
    )
    class_descriptions: dict[ClassName, Description] = Field(
        default_factory=dict,
        max_length=10_000,
        description="A phrase for each class that needs one. It counts as an example of the "
        "class, so a class may be named here alone, and a job on text needs no labels.",
    )
    class_costs: dict[ClassName, Annotated[float, Field(gt=0, le=1e9)]] = Field(
        default_factory=dict,
        description="The cost of missing a node of each class, by default 1. A costlier class is "
        "answered more readily. The probabilities stay as they are.",
    )

    @model_validator(mode="before")
    @classmethod
    def _choose_one_limit(cls, spec: Any) -> Any:
        if not isinstance(spec, Mapping):
            return spec
        alpha = spec.get("alpha")
        if spec.get("target_precision") is None:
            return {**spec, "alpha": _ALPHA if alpha is None else alpha}
        if alpha is not None:
            raise ValueError("`alpha` and `target_precision` both size the expanded set: give one")
        return {**spec, "alpha": None}


class Supervised(MethodSpec):
    """Train one model on the given labels."""

    method: Literal["supervised"] = "supervised"
    model: ModelSpec = APPNP()
    runs: Runs = 20


class RankSelfTraining(MethodSpec):
    """Train, add the most confident answers to the labels, and train again."""

    method: Literal["rank_self_training"] = "rank_self_training"
    model: ModelSpec = APPNP()
    runs: Runs = 20


class RankAggregation(MethodSpec):
    """Self-training on the nodes that several models and all their runs agree on."""

    method: Literal["rank_aggregation"] = "rank_aggregation"
    models: tuple[ModelSpec, ...] = Field(
        (GCN(), SGC(), ARMA(), APPNP()), min_length=1, max_length=16
    )
    final_model: ModelSpec = APPNP()
    runs: Runs = 20


class MultiView(MethodSpec):
    """The fields of the methods that train a network for each view."""

    model: ViewModelSpec = ViewModel()
    runs: Runs = 1


class CoGCN(MultiView):
    """A network for each view, which learns how much to trust each view's graph."""

    method: Literal["co_gcn"] = "co_gcn"


class GCNFusion(MultiView):
    """A network for each view, on that view's own graph."""

    method: Literal["gcn_fusion"] = "gcn_fusion"


class GCNCombined(MultiView):
    """A network for each view, on the union of all views' graphs."""

    method: Literal["gcn_combined"] = "gcn_combined"


MultiViewSpec = CoGCN | GCNFusion | GCNCombined


class LabelPropagation(MethodSpec):
    """Spread the given labels along the edges. Nothing is trained."""

    method: Literal["label_propagation"] = "label_propagation"


def _with_method(spec: Any) -> Any:
    return {"method": DEFAULT_METHOD, **spec} if isinstance(spec, Mapping) else spec


_AnyMethod = (
    Auto
    | Supervised
    | RankSelfTraining
    | RankAggregation
    | CoGCN
    | GCNFusion
    | GCNCombined
    | LabelPropagation
)
_METHODS = {each.model_fields["method"].default: each for each in get_args(_AnyMethod)}
Spec = Annotated[_AnyMethod, Field(discriminator="method"), BeforeValidator(_with_method)]
_SPEC: TypeAdapter[Spec] = TypeAdapter(Spec)


_FAULTS_SHOWN = 10
# Pydantic lists all of its faults or none, and each takes far longer than finding it did.
_MOST_FAULTS_READ = 1000


def parse_spec(spec: object = None) -> Spec:
    """A spec with every default filled in, from its JSON form."""
    try:
        return _SPEC.validate_python({} if spec is None else spec)
    except ValidationError as error:
        if (count := error.error_count()) > _MOST_FAULTS_READ:
            detail = f"The spec has {count:,} faults. Send a method and its fields, and no data."
            raise InvalidInputError("invalid_spec", detail) from None
        problems = (_describe(problem, spec) for problem in error.errors()[:_FAULTS_SHOWN])
        raise InvalidInputError("invalid_spec", "; ".join(problems)) from None


def _describe(problem: Mapping[str, Any], sent: Any) -> str:
    # A location starts with the method's name, and names the members of unions on its way.
    path = ["spec"]
    for step in problem["loc"][1:]:
        steps = range(len(sent)) if isinstance(sent, list | tuple) else sent
        if isinstance(steps, Mapping | range) and step in steps:
            path.append(str(step))
            sent = sent[step]
    message = problem["msg"]
    if problem["type"] == "extra_forbidden" and len(path) == 2:
        method = problem["loc"][0]
        fields = ", ".join(_METHODS[method].model_fields)
        message = f"The method {method!r} has no such field. It takes {fields}"
    return f"{'.'.join(path)}: {message}"
