"""The hyperparameters of a view's network. Defaults are the Co-GCN paper's."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from graphlabel.core.specs.networks import (
    DropoutRate,
    Epochs,
    Hidden,
    LearningRate,
    Strict,
    Training,
    WeightDecay,
    Window,
)


class ViewTraining(Training):
    """A `ViewModel` for one view, with nothing left on "auto"."""

    hidden: int
    dropout: float
    laplacian_learning_rate: float


class ViewModel(Strict):
    """Two graph convolutions for each view (Li, Li and Wang, 2020)."""

    name: Literal["gcn"] = "gcn"
    epochs: Epochs | Literal["auto"] = Field(
        default="auto", description="`auto` is at most 2,500 with val labels, and 200 without."
    )
    learning_rate: LearningRate = 1e-3
    weight_decay: WeightDecay = 5e-4
    window: Window = 50
    hidden: Hidden | Literal["auto"] = Field(
        default="auto", description="`auto` is 256 for a view of over 500 columns, else 128."
    )
    dropout: DropoutRate = 0.3
    laplacian_learning_rate: LearningRate = Field(
        default=0.01, description="Adam's step size for the graphs' weights, in `co_gcn`."
    )

    def for_view(self, dimensions: int, *, validated: bool) -> ViewTraining:
        automatic = {
            "epochs": 2500 if validated else 200,
            "hidden": 256 if dimensions > 500 else 128,
        }
        given = {name: value for name, value in self if name != "name" and value != "auto"}
        return ViewTraining.model_validate(automatic | given)


def _read_name(model: Any) -> Any:
    return {"name": model} if isinstance(model, str) else model


ViewModelSpec = Annotated[
    ViewModel, BeforeValidator(_read_name, json_schema_input_type=Literal["gcn"] | ViewModel)
]
