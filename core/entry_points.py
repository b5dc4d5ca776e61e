"""The way in: a dataset and a spec to a result."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from graphlabel.core.admission.checks import check_job
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.data.from_python.conversion import from_arrays
from graphlabel.core.data.task import Task
from graphlabel.core.errors import Notice
from graphlabel.core.features.neighbors.recall import recall_warnings
from graphlabel.core.parts import Board, Sharing
from graphlabel.core.resources import usable_cores
from graphlabel.core.results.result import Progress, Result, Review
from graphlabel.core.specs.methods import Auto, Spec, parse_spec
from graphlabel.core.text.choice import encoder_name
from graphlabel.core.text.stage import encode_dataset
from graphlabel.core.text.vectors import VectorCache


def label(
    dataset: Dataset,
    spec: Spec | Mapping[str, Any] | None = None,
    *,
    device: str = "auto",
    threads: int | None = None,
    progress: Progress | None = None,
    vector_cache: VectorCache | None = None,
) -> Result:
    """Train on a dataset's labels, and label every node.

    Parameters
    ----------
    dataset : Dataset
        As `from_arrays` or `from_pyg` makes it.
    spec : mapping, optional
        A job spec, as the HTTP API takes it. The default is the method `auto`. Here its
        `text_encoder` may be any model's name on the hub, or a folder.
    device : str, default="auto"
        "cpu", "cuda", "cuda:N", or "auto" for CUDA when there is a card that works. A job that
        is too large for its card runs on the CPU, and gets a warning.
    threads : int, optional
        The default is the number of cores that this process may use.
    progress : callable, optional
        Called on your thread with the stage's name and the fraction that is done. An exception
        from it stops the training and reaches you.
    vector_cache : mapping, optional
        Where the vectors of this dataset's text columns are kept, by `get` and item assignment.
        By default they stay in memory for as long as the dataset does.

    Returns
    -------
    Result

    Raises
    ------
    InvalidInputError
        If the spec is not valid, or cannot be used on this dataset.
    TrainingError
        If training diverges or runs out of memory.

    Examples
    --------
    >>> from graphlabel import core
    >>> dataset = core.from_arrays(edges=[[0, 1], [2, 3]], labels={0: "cat", 2: "dog"})
    >>> core.label(dataset, {"effort": "fast"}).labels
    ['cat', 'cat', 'dog', 'dog']
    """
    return label_with_board(dataset, spec, device, threads, progress, vector_cache, board=None)


def label_with_board(
    dataset: Dataset,
    spec: Spec | Mapping[str, Any] | None,
    device: str,
    threads: int | None,
    progress: Progress | None,
    vector_cache: VectorCache | None,
    board: Board | None,
) -> Result:
    """`label`, in parts if there is a board. A helper never returns: it raises NothingLeftError."""
    # Imported here because they load torch, which takes seconds.
    from graphlabel.core.engine.devices import run_on
    from graphlabel.core.engine.ops import Ops
    from graphlabel.core.methods.context import Context
    from graphlabel.core.methods.dispatch import run_method
    from graphlabel.core.methods.final_result import deliver

    parsed = parse_spec(spec)
    task = Task.of(dataset, parsed.described_classes)
    check_job(dataset.shape(), parsed, dataset.labels.vocabulary())
    cores, report = threads or usable_cores(), progress or _unheard
    encoder = encoder_name(task.shape, parsed)
    unread = [_unread_tables(parsed)] if dataset.related and not isinstance(parsed, Auto) else []

    def run(ops: Ops) -> Result:
        sharing = Sharing(board, ops.device.type) if board else None
        encoded = encode_dataset(
            dataset, encoder, str(ops.device), cores, vector_cache, report, sharing
        )
        ready = replace(task, views=encoded.dataset.views, related=encoded.dataset.related)
        context = Context(ops, cores, encoded.progress, encoded.encode_text, encoded.sharing)
        context.progress("preparing", 0)
        with recall_warnings() as of_graphs:
            outcome = run_method(ready, parsed, context)
        outcome = replace(outcome, warnings=(*outcome.warnings, *of_graphs, *unread))
        context.progress("scoring", 1)
        return encoded.record_in(deliver(outcome, ready, dataset.labels, ops.device.type))

    with threadpool_limits(cores):
        result, of_device = run_on(device, run)
    return replace(result, warnings=(*result.warnings, *of_device))


def _unread_tables(spec: Spec) -> Notice:
    detail = (
        f"`{spec.method}` does not read related tables, so it had only the nodes' own columns and "
        "edges. The method `auto` reads them."
    )
    return Notice(code="related_tables_unused", detail=detail)


def _unheard(stage: str, fraction: float) -> None:
    pass


def review(
    dataset: Dataset,
    spec: Spec | Mapping[str, Any] | None = None,
    *,
    device: str = "auto",
    threads: int | None = None,
    vector_cache: VectorCache | None = None,
) -> Review:
    """Find the given labels that look wrong, and the nodes that are most worth labelling next.

    This runs `auto` at effort `fast`. The result of an `auto` job has its own `review` already.

    Parameters
    ----------
    dataset : Dataset
        The dataset whose labels are checked.
    spec : mapping, optional
        A job's spec. Only its seed and the fields that prepare the data are used.
    device, threads, vector_cache : optional
        As for `label`.

    Returns
    -------
    Review
        `suspects` holds the rows with a given label, the most doubtful first, beside their
        `suggested_targets` and `suspect_scores`. `suggestions` holds unlabelled rows, the best
        first, beside their `suggestion_scores`.

    Examples
    --------
    >>> from graphlabel import core
    >>> dataset = core.from_arrays(
    ...     features=[[0.0], [0.1], [0.2], [0.3], [0.4], [5.0], [5.1], [5.2], [5.3], [5.4]],
    ...     labels=["low", "low", "high", "low", "low", "high", "high", "high", "high", None],
    ... )
    >>> found = core.review(dataset)
    >>> int(found.suspects[0]), found.suggestions.tolist()
    (2, [9])
    """
    parsed = parse_spec(spec)
    of_text = parsed.model_dump(include={"text_encoder", "class_descriptions"})
    quick = parsed.preparation() | of_text | {"method": "auto", "effort": "fast"}
    found = label(dataset, quick, device=device, threads=threads, vector_cache=vector_cache).review
    assert found is not None
    return found


def warm_up(device: str = "auto") -> None:
    """Load torch and the compiled kernels, so that the first job does not wait for them.

    Parameters
    ----------
    device : str, default="auto"
        The device that jobs will run on, as for `label`.

    Examples
    --------
    >>> from graphlabel import core
    >>> core.warm_up("cpu")
    """
    from graphlabel.core.engine.devices import ops_for

    ops_for(device).prepare()
    ring = np.arange(32)
    dataset = from_arrays(edges=np.c_[ring, np.roll(ring, 1)], labels={0: "a", 16: "b"})
    brief = [{"name": name, "epochs": 1} for name in ("gcn", "arma", "appnp")]
    brief.append({"name": "appnp", "epochs": 1, "hidden": 32})  # As wide as `auto`'s networks.
    spec = {"method": "rank_aggregation", "models": brief, "final_model": brief[0], "runs": 1}
    label(dataset, spec, device=device)
    label(dataset, {"method": "auto", "effort": "fast"}, device=device)
