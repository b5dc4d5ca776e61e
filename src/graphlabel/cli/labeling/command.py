"""`graphlabel label`."""

import signal
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphlabel.cli import row_options, table_options
from graphlabel.cli.exit_status import Exit, explaining_errors
from graphlabel.cli.labeling import data_flags
from graphlabel.cli.labeling.class_flags import with_class_flags
from graphlabel.cli.operating.service import Device
from graphlabel.cli.operating.startup import fail, load_settings
from graphlabel.cli.options import ApiKey, OptionalOutput, Probabilities, Quiet, Server, json_object

if TYPE_CHECKING:
    from graphlabel.cli.summary import Summary
    from graphlabel.client import Result
    from graphlabel.client.databases.writing import Destination


def _job(description: str, **more: Any) -> Any:
    return typer.Option(help=description, rich_help_panel="Job", **more)


def _by_class(flag: str, metavar: str, description: str) -> Any:
    described = f"{description} May repeat."
    return typer.Option(flag, metavar=metavar, help=described, rich_help_panel="Classes")


def label(
    output: OptionalOutput = None,
    files: data_flags.Files = None,
    edges: data_flags.Edges = None,
    features: data_flags.Features = None,
    labels: data_flags.Labels = None,
    nodes: data_flags.Nodes = None,
    graph: data_flags.Graph = None,
    directed: data_flags.Directed = None,
    text_column: data_flags.TextColumns = None,
    label_column: data_flags.LabelColumn = None,
    label_separator: data_flags.LabelSeparator = None,
    multi_label: data_flags.MultiLabel = None,
    options: data_flags.Options = "{}",
    name: data_flags.Name = None,
    tables: table_options.Tables = None,
    database: table_options.DatabaseUrl = None,
    schemas: table_options.Schemas = None,
    target_table: table_options.TargetTable = None,
    links: table_options.Links = None,
    ignore_tables: table_options.IgnoreTables = None,
    write_table: table_options.WriteTable = None,
    overwrite: table_options.Overwrite = False,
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
    """Label files or a database: in this process, or with --server. Ctrl-C cancels the job."""
    table_options.check_somewhere_to_write(output, database, schemas, write_table, overwrite)
    flags = {"method": method, "effort": effort, "seed": seed, "text_encoder": text_encoder}
    job_spec = json_object("--spec", spec) | {k: v for k, v in flags.items() if v is not None}
    job_spec = with_class_flags(job_spec, classes or (), descriptions or (), costs or ())
    how = data_flags.read_options(
        options,
        directed=directed,
        text_columns=text_column,
        label_column=label_column,
        label_separator=label_separator,
        multi_label=multi_label,
        **table_options.table_options(target_table, links, ignore_tables),
    )
    shown: dict[str, Any] = {"probabilities": probabilities, "attributes": attributes, "sort": sort}
    shown |= {"keep_given": keep_given}
    only: dict[str, Any] = {"min_confidence": min_confidence, "max_confidence": max_confidence}
    only |= {"unlabeled": unlabeled}
    if server and device:
        fail("A service trains on its own device. Leave out --device or --server.", Exit.BAD_INPUT)
    # Schedulers stop a command with SIGTERM, and its job should not outlive it.
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    with explaining_errors():
        from graphlabel.client import Client
        from graphlabel.client.databases.database import destination_of
        from graphlabel.client.terminal import showing_progress

        paths = {"edges": edges, "features": features, "labels": labels, "nodes": nodes}
        paths |= {"graph": graph, "files": files, "tables": tables}
        parts = data_flags.data_parts(how, database, schemas, **paths)
        destination = destination_of(parts.get("database"), write_table, overwrite)
        if output:
            _check_output(output, paths.values())
        if server:
            with Client(server, api_key) as client:
                data = parts | {"name": name, "options": how}
                result = client._label(
                    data.pop("graph", None), data, job_spec, not quiet, destination
                )
                summary = _keep_labels(result, output, destination, shown, only)
        else:
            from graphlabel.cli.labeling.in_process import Outputs, label_in_process
            from graphlabel.store import LabelFilter, LabelQuery

            outputs = Outputs(output, destination, LabelQuery(LabelFilter(**only), **shown))
            settings = load_settings(device=device)
            with showing_progress(not quiet) as progress:
                summary = label_in_process(parts, how, job_spec, settings, outputs, progress)
        summary.show(quiet=quiet)


def _keep_labels(
    result: "Result",
    output: Path | None,
    destination: "Destination | None",
    shown: dict[str, Any],
    only: dict[str, Any],
) -> "Summary":
    from graphlabel.cli.summary import Summary

    try:
        if output:
            result.save(output, **shown, **only)
        if destination is None:
            return Summary.of(result)
        rows = result.labels(keep_given=True, **only).to_arrow()
        count = destination.write(result.dataset.tables, rows)
        return replace(Summary.of(result), written=table_options.written(count, destination.table))
    except BaseException as error:
        error.add_note(f"`graphlabel jobs download {result.job.id}` gets the labels.")
        raise


def _check_output(output: Path, given: Iterable[Path | list[Path] | None]) -> None:
    """Before the job, which may take hours."""
    from graphlabel.client import InvalidInputError
    from graphlabel.client.answers.output import check_writable

    check_writable(output)
    inputs = [path for each in given for path in (each if isinstance(each, list) else [each])]
    for path in filter(None, inputs):
        if path.is_file() and output.exists() and output.samefile(path):
            problem = "is an input"
        elif path.is_dir() and output.expanduser().resolve().parent.samefile(path):
            problem = "is in the folder of tables, so the next run would learn from it"
        else:
            continue
        raise InvalidInputError("cannot_write", f"{output} {problem}. Choose another --output.")
