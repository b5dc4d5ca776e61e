"""Which encoder a job uses, from its spec and from those that a service offers."""

from collections.abc import Sequence

from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.errors import InvalidInputError
from graphlabel.core.specs.methods import Auto, Spec

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_MOST_RELATED_TEXTS = 60_000


def check_offered(spec: Spec, offered: Sequence[str]) -> None:
    """So that a request cannot make a service fetch a model, or read a folder, of its choosing."""
    choices = dict.fromkeys(["auto", "none", *offered])
    if isinstance(spec, Auto) and spec.text_encoder not in choices:
        raise InvalidInputError(
            "invalid_spec",
            f"spec.text_encoder: Choose one of {', '.join(map(repr, choices))}, or add "
            "the model to the setting GRAPHLABEL_TEXT_ENCODERS.",
        )


def with_default_encoder(spec: Spec, default: str) -> Spec:
    if isinstance(spec, Auto) and spec.text_encoder == "auto":
        return spec.model_copy(update={"text_encoder": default})
    return spec


def encoded_tables(shape: DatasetShape) -> dict[str, int]:
    """The related tables whose texts an encoder reads, and how many each has: the smallest."""
    tables = shape.related.tables if shape.related else ()
    chosen: dict[str, int] = {}
    for texts, name in sorted((each.rows * each.text_columns, each.name) for each in tables):
        if 0 < texts <= _MOST_RELATED_TEXTS - sum(chosen.values()):
            chosen[name] = texts
    return chosen


def encoder_name(shape: DatasetShape, spec: Spec) -> str | None:
    """The encoder that this job needs, if any."""
    has_text = any(view.text_columns for view in shape.views) or encoded_tables(shape)
    if not has_text or not isinstance(spec, Auto) or spec.text_encoder == "none":
        return None
    return DEFAULT_ENCODER if spec.text_encoder == "auto" else spec.text_encoder
