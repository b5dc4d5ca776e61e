"""What a job's process will hold at its peak, on the host and on a GPU, from its sizes alone.

Each term counts the arrays of one phase. `python -m benchmarks.training.memory_estimate`
compares a CPU job's sum with measured peaks. No GPU job's has been compared.
"""

from collections.abc import Sequence

from graphlabel.core.data.dataset import DatasetShape
from graphlabel.core.methods.auto.plan import Plan, make_plan
from graphlabel.core.methods.tags.plan import TagPlan
from graphlabel.core.results.scoring import MOST_CONFUSION_CLASSES
from graphlabel.core.specs import methods as specs
from graphlabel.core.specs.footprint import Footprint
from graphlabel.core.specs.networks import APPNP, ARMA, GAT, GCN, SAGE, SGC, ModelSpec
from graphlabel.core.text.choice import encoder_name
from graphlabel.core.text.footprint import encoder_bytes, vector_bytes

_LIBRARIES = 500 * 2**20
_CUDA_LIBRARIES = 2**30
_CUDA_CONTEXT = 2**30
# Plain torch operations keep what the CPU's fused kernels never store, such as dropout's masks.
_UNFUSED = 3


def estimate_memory(shape: DatasetShape, spec: specs.Spec, *, on_gpu: bool = False) -> int:
    """Bytes of the host's memory. A job `on_gpu` keeps its networks' activations on the card."""
    sizes = _sizes(shape, spec, runs_held=0 if on_gpu else None)
    shape = sizes.shape
    dataset = 120 * shape.nodes + 16 * shape.edges + sizes.features
    searches = shape.views and (not shape.edges or isinstance(spec, specs.MultiView))
    search = sizes.neighbor_search() if searches else 0
    held = _LIBRARIES + on_gpu * _CUDA_LIBRARIES + dataset + _text(shape, spec)
    return held + max(search, _method(sizes, spec)) + _metrics(shape, spec)


def estimate_device_memory(shape: DatasetShape, spec: specs.Spec) -> int:
    """Bytes that a GPU needs to train one run at a time. With more, it trains more at once."""
    one, none = (_sizes(shape, spec, runs_held) for runs_held in (1, 0))
    if isinstance(spec, specs.Auto) and shape.multi_label:  # It trains no network.
        run, spaces = 0, one.columns(_tag_plan(one, spec).job.dimensions)
    elif isinstance(spec, specs.Auto):
        plan = _plan(one, spec)
        run = max(each.memory(one) - each.memory(none) for each in plan.candidates)
        spaces = one.columns(plan.job.dimensions)
    else:
        run, spaces = _method(one, spec) - _method(none, spec), 2 * one.probabilities
    encoder = encoder_name(shape, spec)
    # Training, validation and the last pass each have their rows of the features and the graph.
    matrices = 3 * (one.features + 16 * one.entries) + spaces
    working = max(_UNFUSED * run, 3 * spaces)
    return _CUDA_CONTEXT + (encoder_bytes(encoder) if encoder else 0) + matrices + working


def _sizes(shape: DatasetShape, spec: specs.Spec, runs_held: int | None) -> Footprint:
    classes = max(shape.train_classes, len(spec.described_classes))
    return Footprint.of(shape.model_copy(update={"train_classes": classes}), spec, runs_held)


def _plan(sizes: Footprint, spec: specs.Auto) -> Plan:
    return make_plan(sizes.shape, spec, any(view.text_columns for view in sizes.shape.views))


def _tag_plan(sizes: Footprint, spec: specs.Auto) -> TagPlan:
    return TagPlan.of(sizes.shape, spec, encoder_name(sizes.shape, spec) is not None)


def _text(shape: DatasetShape, spec: specs.Spec) -> int:
    """The vectors count twice: those of distinct texts are copied out to their rows."""
    encoder = encoder_name(shape, spec)
    return encoder_bytes(encoder) + 2 * vector_bytes(shape, encoder) if encoder else 0


def _method(sizes: Footprint, spec: specs.Spec) -> int:
    match spec:
        case specs.Supervised():
            return _stages(sizes, [[spec.model]], spec.runs)
        case specs.RankSelfTraining():
            return _stages(sizes, [[spec.model]] * 2, spec.runs)
        case specs.RankAggregation():
            return _stages(sizes, [spec.models, [spec.final_model]], spec.runs)
        case specs.CoGCN() | specs.GCNFusion() | specs.GCNCombined():
            return sizes.multi_view_training(spec)
        case specs.LabelPropagation():
            return 28 * sizes.entries + 6 * sizes.probabilities
        case specs.Auto() if sizes.shape.multi_label:
            return _tag_plan(sizes, spec).memory(sizes)
        case specs.Auto():
            return _plan(sizes, spec).memory(sizes)


def _stages(sizes: Footprint, stages: Sequence[Sequence[ModelSpec]], runs: int) -> int:
    kept = sum(
        runs * (sizes.probabilities + sizes.columns(4) + 4 * sizes.dimensions * _width(sizes, each))
        for models in stages
        for each in models
    )
    passes = 2 if sizes.shape.val else 1
    # Each pass holds its own rows of the features and the graph, and their transposes.
    matrices = (1 + passes) * (sizes.features + 12 * sizes.entries) * max(map(len, stages))
    training = max(_training(sizes, each, runs) for models in stages for each in models)
    return sizes.features + 8 * sizes.entries + matrices + training + 3 * kept // 2


def _width(sizes: Footprint, model: ModelSpec) -> int:
    match model:
        case SGC():
            return sizes.shape.train_classes
        case GCN() | APPNP():
            return model.hidden
        case SAGE():
            return 2 * model.hidden
        case ARMA():
            return 2 * model.stacks * model.hidden
        case GAT():
            return 8 * model.hidden
        case _:
            return 64


def _training(sizes: Footprint, model: ModelSpec, runs: int) -> int:
    width, classes = _width(sizes, model), sizes.shape.train_classes
    per_run = sizes.columns(2 * width + 5 * classes) + 28 * sizes.dimensions * width
    if isinstance(model, GCN | SGC | APPNP | ARMA):
        return sizes.runs_at_once(per_run + sizes.features, runs)
    # PyG's layers hold a message for every edge, and attention keeps them for the backward pass.
    copies = 1 if isinstance(model, SAGE) else 8
    messages = sizes.entries * (60 + 4 * copies * max(width, 2 * classes))
    return sizes.runs_at_once(per_run + messages, runs=1)


def _metrics(shape: DatasetShape, spec: specs.Spec) -> int:
    """A confusion matrix for each stage and split, as Python floats."""
    if shape.multi_label:
        return 0
    stages = 2 + len(getattr(spec, "models", [None]))
    splits = sum(count > 0 for count in (shape.train, shape.val, shape.test))
    classes = shape.train_classes
    return 40 * stages * splits * classes**2 if classes <= MOST_CONFUSION_CLASSES else 0
