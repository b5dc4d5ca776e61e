"""The networks and their hyperparameters. Defaults are the self-training paper's, for Cora."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidatorFunctionWrapHandler, WrapValidator

Epochs = Annotated[int, Field(ge=1, le=100_000, description="The most epochs to train for.")]
LearningRate = Annotated[float, Field(gt=0, le=1e6, description="Adam's step size.")]
WeightDecay = Annotated[float, Field(ge=0, le=1e6, description="The L2 penalty on all weights.")]
Window = Annotated[
    int,
    Field(
        ge=0, le=100_000, description="The epochs that early stopping looks back. 0: never stop."
    ),
]
Hidden = Annotated[int, Field(ge=1, le=4096, description="Units in the hidden layer.")]
DropoutRate = Annotated[float, Field(ge=0, lt=1, description="The share of values dropped.")]
Hops = Annotated[int, Field(ge=0, le=100, description="Propagation steps along the edges.")]


class Strict(BaseModel):
    """A spec never changes, and refuses fields that it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Training(Strict):
    epochs: Epochs = 200
    learning_rate: LearningRate = 0.01
    weight_decay: WeightDecay = 5e-4
    window: Window = 10


class GCN(Training):
    """Two graph convolutions (Kipf and Welling, 2017)."""

    name: Literal["gcn"] = "gcn"
    hidden: Hidden = 16
    dropout: DropoutRate = 0.5


class SGC(Training):
    """A linear model on smoothed features (Wu et al., 2019)."""

    name: Literal["sgc"] = "sgc"
    learning_rate: LearningRate = 0.1
    hops: Hops = 3


class APPNP(Training):
    """A perceptron whose answers spread by personalised PageRank (Gasteiger et al., 2019)."""

    name: Literal["appnp"] = "appnp"
    hidden: Hidden = 64
    dropout: DropoutRate = 0.5
    hops: Hops = 10
    teleport: float = Field(0.1, ge=0, le=1, description="The share of a node's own answer kept.")


class ARMA(Training):
    """Two layers of parallel filters with skip connections (Bianchi et al., 2021)."""

    name: Literal["arma"] = "arma"
    window: Window = 100
    hidden: Hidden = 16
    dropout: DropoutRate = 0.5
    stacks: int = Field(2, ge=1, le=32, description="Parallel filters in each layer.")


class GAT(Training):
    """Two attention layers, the first with eight heads (Veličković et al., 2018)."""

    name: Literal["gat"] = "gat"
    learning_rate: LearningRate = 0.005
    window: Window = 100
    hidden: Hidden = 8
    dropout: DropoutRate = 0.6


class SAGE(Training):
    """Two GraphSAGE layers with mean aggregation (Hamilton et al., 2017)."""

    name: Literal["sage"] = "sage"
    hidden: Hidden = 16
    dropout: DropoutRate = 0.5


class Backbone(Training):
    """Your own PyG model, to stand in a spec wherever the self-training methods take a model.

    Parameters
    ----------
    name : str
        What the metrics call it.
    build : callable
        From the numbers of features and classes to a new `torch.nn.Module`. The module is called
        as `module(x, edge_index)`, with `edge_weight=` if it takes that, and gives logits or
        log-probabilities.
    sparse_features : bool, default=False
        Whether `x` may be a sparse COO tensor.
    epochs : int, default=200
        The most epochs to train for.
    learning_rate : float, default=0.01
        Adam's step size.
    weight_decay : float, default=0.0005
        The L2 penalty on all weights.
    window : int, default=10
        The epochs that early stopping looks back, if there are val labels. With 0 it never stops.

    Examples
    --------
    >>> from torch_geometric.nn import GCN
    >>> from graphlabel import core
    >>> dataset = core.from_arrays(edges=[[0, 1], [2, 3]], labels={0: "cat", 2: "dog"})
    >>> mine = core.Backbone(
    ...     name="mine", build=lambda features, classes: GCN(features, 8, 2, classes), epochs=30
    ... )
    >>> core.label(dataset, {"method": "supervised", "model": mine, "runs": 1}).labels
    ['cat', 'cat', 'dog', 'dog']
    """

    name: str
    build: Callable[[int, int], Any]
    sparse_features: bool = False


def _read_model(model: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    if isinstance(model, Backbone):
        return model
    return validate({"name": model} if isinstance(model, str) else model)


_ModelObject = Annotated[GCN | SGC | APPNP | ARMA | GAT | SAGE, Field(discriminator="name")]
_ModelName = Literal["gcn", "sgc", "appnp", "arma", "gat", "sage"]

if TYPE_CHECKING:
    ModelSpec = _ModelObject | Backbone
else:  # A Backbone holds code, so it has no place in the JSON schema.
    ModelSpec = Annotated[
        _ModelObject, WrapValidator(_read_model, json_schema_input_type=_ModelName | _ModelObject)
    ]
