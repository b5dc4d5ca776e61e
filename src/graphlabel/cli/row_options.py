"""The flags that choose rows. A command lists them by the names of `LabelOptions`."""

from typing import Annotated, Any

import typer


def _flag(description: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=description, rich_help_panel="Rows", **more)


NodeIds = Annotated[list[str] | None, _flag("Only this node. May repeat.", "--node-id")]
Labels = Annotated[
    list[str] | None, _flag("Only rows with this label or tag. May repeat.", "--label")
]
Sources = Annotated[
    list[str] | None, _flag("Only given, pseudo or predicted rows. May repeat.", "--source")
]
MinConfidence = Annotated[float | None, _flag("Only labels at least this probable.", min=0, max=1)]
MaxConfidence = Annotated[float | None, _flag("Only labels at most this probable.", min=0, max=1)]
Search = Annotated[str | None, _flag("Text to find in the id or the label.", "--search")]
Unlabeled = Annotated[bool, _flag("Only the nodes that have no real label.", "--unlabeled")]
KeepGiven = Annotated[
    bool, _flag("Write a real label of any split, not the model's answer.", "--keep-given")
]
Sort = Annotated[str | None, _flag("confidence, -confidence or -probabilities.CLASS.")]
MinProbability = Annotated[
    float | None, _flag("The least probability of the class in --sort.", min=0, max=1)
]
Attributes = Annotated[bool, _flag("Add each node's own columns.", "--attributes")]
