"""The parts of the OpenAPI document that FastAPI cannot work out from the routes.

Routes read their own bodies, to stream them and to take JSON or a form at the same URL.
"""

from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from graphlabel.api.errors.problems import MEDIA_TYPE, Problem
from graphlabel.api.middleware.access import is_public
from graphlabel.api.schemas import projects
from graphlabel.api.schemas.additions import AdditionBody
from graphlabel.api.schemas.audits import AuditRequest
from graphlabel.api.schemas.requests import JobRequest, LabelRequest
from graphlabel.api.schemas.webhooks import WebhookRequest
from graphlabel.ingest import DatasetBody, LabelsBody, NewNodesBody, ReviewerLabelsBody

DESCRIPTION = """\
Turn a few labels on a graph into many. To start, open **POST /v1/label** and run its example.

Node ids and labels are text. Lists come a page at a time, with `limit` and `cursor`. Errors are
`application/problem+json`, with a stable `code` and a `detail` that says what to do.
"""
TAGS = [
    {"name": name}
    for name in (
        "Label",
        "Datasets",
        "Jobs",
        "Results",
        "Review",
        "Projects",
        "Audits",
        "Webhooks",
        "Operations",
    )
]

_INPUT = "#/components/schemas/{model}.Input"
_BODIES = (
    *projects.BODIES,
    ReviewerLabelsBody,
    AdditionBody,
    AuditRequest,
    WebhookRequest,
    DatasetBody,
    LabelRequest,
    JobRequest,
    LabelsBody,
    NewNodesBody,
)
_FILE = {"type": "string", "format": "binary"}
# Swagger UI sends the word "string" for an input that is left alone, unless it has a default.
_FILES = {"type": "array", "items": _FILE | {"default": ""}}
_TEXT = {"type": "string", "default": ""}
_FORM_PARTS: dict[str, tuple[dict[str, Any], str]] = {
    "edges": (_FILES, "Source, target and optional weight, or a matrix. A file is a relation."),
    "features": (_FILES, "A table with an id column, or a matrix. A file is a view."),
    "labels": (_FILE, "A table of id, label and optional split."),
    "nodes": (_FILE, "A table of ids, with any labels and feature columns."),
    "graph": (_FILE, "A whole graph or multi-view set in one file, such as GraphML."),
    "tables": (_FILES, "Related tables: one named by its file, or a SQLite file or a workbook."),
    "files": (_FILES, "Files of any of those kinds. What each holds decides which it is."),
    "name": (_TEXT, "A name for the dataset."),
    "reviewer": (_TEXT, "Whose labels they are. By default the key's name."),
    "resolves": (_TEXT, "`true` makes each label settle its node's conflict."),
    "options": (_TEXT, 'How to read the files, as JSON, such as {"label_column": "topic"}.'),
    "spec": (_TEXT, 'The spec as JSON, such as {"method": "label_propagation"}.'),
}

_PROBLEM = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
PROBLEM_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "The request was refused, and changed nothing.", "content": _PROBLEM},
    "5XX": {"description": "A dependency is down (503) or full (507).", "content": _PROBLEM},
}


def request_body(
    model: type[BaseModel], example: object, parts: Sequence[str] = ()
) -> dict[str, Any]:
    """The `openapi_extra` of a route that takes this JSON, or a form with these parts."""
    schema = {"$ref": _INPUT.format(model=model.__name__)}
    content = {"application/json": {"schema": schema, "example": example}}
    return {"requestBody": {"required": True, "content": content | _form(parts)}}


def form_body(parts: Sequence[str]) -> dict[str, Any]:
    """The same for a route that takes only a form."""
    return {"requestBody": {"required": True, "content": _form(parts)}}


def _form(parts: Sequence[str]) -> dict[str, Any]:
    fields = {
        name: kind | {"description": description}
        for name, (kind, description) in _FORM_PARTS.items()
        if name in parts
    }
    schema = {"type": "object", "properties": fields}
    return {"multipart/form-data": {"schema": schema}} if parts else {}


def complete_document(app: FastAPI) -> None:
    """Have `app.openapi()` add the bodies' schemas and the key to what it generates."""
    generate = app.openapi

    def completed() -> dict[str, Any]:
        document = generate()
        _, inputs = models_json_schema([(m, "validation") for m in _BODIES], ref_template=_INPUT)
        components = document["components"]
        components["schemas"] |= {f"{name}.Input": each for name, each in inputs["$defs"].items()}
        components["schemas"]["Problem"] = Problem.model_json_schema()
        components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        for path, operations in document["paths"].items():
            for operation in operations.values():
                # The empty requirement stands for a service that has no keys yet.
                operation["security"] = [] if is_public(path) else [{"key": []}, {}]
        return document

    app.openapi = completed  # type: ignore[method-assign]
