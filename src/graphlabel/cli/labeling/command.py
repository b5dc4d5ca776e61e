"""`graphlabel label`."""

import signal
from pathlib import Path
from typing import Annotated, Any

import typer

from graphlabel.cli import row_options
from graphlabel.cli.exit_status import Exit, explaining_errors
from graphlabel.cli.labeling.class_flags import with_class_flags
from graphlabel.cli.operating.service import Device
from graphlabel.cli.operating.startup import fail, load_settings
from graphlabel.cli.options import ApiKey, Output, Probabilities, Quiet, Server, json_object


def _data(description: str) -> Any:
    return typer.Option(help=description, rich_help_panel="Data")


def _job(description: str, **more: Any) -> Any:
    return typer.Option(help=description, rich_help_panel="Job", **more)


def _by_class(flag: str, metavar: str, description: str) -> Any:
    described = f"{description} May repeat."
    return typer.Option(flag, metavar=metavar, help=described, rich_help_panel="Classes")


def label(
    output: Output,
    files: Annotated[
        list[Path] | None, typer.Argument(help="Data of any kind, which its content tells.")
    ] = None,
    edges: Annotated[list[Path] | None, _data("A table of edges, or a matrix. May repeat.")] = None,
    features: Annotated[list[Path] | None, _data("A table or a matrix. May repeat.")] = None,
    labels: Annotated[Path | None, _data("A table of id, label and any split.")] = None,
    nodes: Annotated[Path | None, _data("One table of ids, labels and features.")] = None,
    graph: Annotated[Path | None, _data("A whole graph in one file.")] = None,
    directed: Annotated[
        bool | None,
        typer.Option(
            "--directed/--undirected",
            help="Whether edges run one way.",
            show_default="as the file shows",
            rich_help_panel="Data",
        ),
    ] = None,
    text_column: Annotated[list[str] | None, _data("A column to read as text. May repeat.")] = None,
    options: Annotated[str, _data('How to read the files, as in {"label_column": "club"}.')] = "{}",
    name: Annotated[str | None, _data("The dataset's name on the service.")] = None,
    method: Annotated[str | None, _job("The method.", show_default="auto")] = None,
    effort: Annotated[str | None, _job("fast, balanced or best.", show_default="balanced")] = None,
    seed: Annotated[int | None, _job("On a CPU, it fixes the labels.", show_default="0")] = None,
    text_encoder: Annotated[
        str | None, _job("The model that reads text columns, or none.", show_default="auto")
    ] = None,
    classes: Annotated[
        list[str] | None, _by_class("--class", "NAME", "A class to find in text, by its name.")
    ] = None,
    descriptions: Annotated[
        list[str] | None, _by_class("--describe", "CLASS=PHRASE", "A class, and what it means.")
    ] = None,
    costs: Annotated[
        list[str] | None, _by_class("--cost", "CLASS=N", "The cost of missing one, by default 1.")
    ] = None,
    spec: Annotated[str, _job('Any other fields, as in {"alpha": 0.2}.')] = "{}",
    probabilities: Probabilities = False,
    attributes: row_options.Attributes = False,
    keep_given: row_options.KeepGiven = False,
    unlabeled: row_options.Unlabeled = False,
    min_confidence: row_options.MinConfidence = None,
    max_confidence: row_options.MaxConfidence = None,
    sort: row_options.Sort = None,
    server: Server = None,
    api_key: ApiKey = None,
    device: Device = None,
    quiet: Quiet = False,
) -> None:
    """Label files: in this process, or on a service with --server. Ctrl-C cancels the job."""
    parts = {"edges": edges, "features": features, "labels": labels, "nodes": nodes, "graph": graph}
    parts = {part: paths for part, paths in (parts | {"files": files}).items() if paths}
    flags = {"method": method, "effort": effort, "seed": seed, "text_encoder": text_encoder}
    job_spec = json_object("--spec", spec) | {k: v for k, v in flags.items() if v is not None}
    job_spec = with_class_flags(job_spec, classes or (), descriptions or (), costs or ())
    read_flags = {"directed": directed, "text_columns": text_column or None}
    read_options = json_object("--options", options)
    read_options |= {name: value for name, value in read_flags.items() if value is not None}
    shown: dict[str, Any] = {"probabilities": probabilities, "attributes": attributes, "sort": sort}
    shown |= {"keep_given": keep_given}
    only: dict[str, Any] = {"min_confidence": min_confidence, "max_confidence": max_confidence}
    only |= {"unlabeled": unlabeled}
    if server and device:
        fail("A service trains on its own device. Leave out --device or --server.", Exit.BAD_INPUT)
    # Schedulers stop a command with SIGTERM, and its job should not outlive it.
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    with explaining_errors():
        from graphlabel.cli.summary import Summary
        from graphlabel.client import Client
        from graphlabel.client.terminal import showing_progress

        _check_output(
            output, [*(files or ()), *(edges or ()), *(features or ()), labels, nodes, graph]
        )
        if server:
            with Client(server, api_key) as client:
                given: dict[str, Any] = parts | {"name": name, "options": read_options}
                result = client.label(**given, spec=job_spec, progress=not quiet)
                try:
                    result.save(output, **shown, **only)
                    summary = Summary.of(result)
                except BaseException as error:
                    error.add_note(f"`graphlabel jobs download {result.job.id}` gets the labels.")
                    raise
        else:
            from graphlabel.cli.labeling.in_process import label_in_process
            from graphlabel.store import LabelFilter, LabelQuery

            query = LabelQuery(LabelFilter(**only), **shown)
            settings = load_settings(device=device)
            with showing_progress(not quiet) as progress:
                summary = label_in_process(
                    parts, read_options, job_spec, settings, output, query, progress
                )
        summary.show(quiet=quiet)


def _check_output(output: Path, inputs: list[Path | None]) -> None:
    """Before the job, which may take hours."""
    from graphlabel.client import InvalidInputError
    from graphlabel.client.answers.output import check_writable

    check_writable(output)
    if output.exists() and any(path and output.samefile(path) for path in inputs):
        raise InvalidInputError("cannot_write", f"{output} is an input. Choose another --output.")
