"""Asking a service or its database a recorded question, and reading the answer as plain values."""

import csv
import io
import json
from datetime import UTC, datetime

from pyarrow import parquet

WAIT = {"Prefer": "wait=60"}


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def ask(client, request):
    """`request` holds the keywords of `httpx.Client.request`."""
    # JSON has made lists of the pairs of a file's name and content, and httpx takes only tuples.
    files = {part: tuple(file) for part, file in request.get("files", {}).items()}
    response = client.request(**request | {"files": files})
    media_type = response.headers["content-type"].partition(";")[0]
    answer = {"status": response.status_code, "media_type": media_type}
    return answer | {"body": _READERS[media_type](response)}


def read_view(deployment, view):
    rows = [
        {column: _plain(value) for column, value in row._mapping.items()}
        for row in deployment.query(f"SELECT * FROM {view}")
    ]
    for row in rows:
        if isinstance(row.get("spec"), str):  # SQLite gives JSON as text.
            row["spec"] = json.loads(row["spec"])
    identifying = ("job_id", "position", "stage", "model", "split", "label")
    return sorted(rows, key=lambda row: [row.get(column) for column in identifying])


def _plain(value):
    return value.astimezone(UTC).isoformat() if isinstance(value, datetime) else value


def _parquet_rows(response):
    rows = parquet.read_table(io.BytesIO(response.content)).to_pylist()
    return [{column: _plain(value) for column, value in row.items()} for row in rows]


_READERS = {
    "application/json": lambda response: response.json(),
    # A problem's code is a promise. Its wording is not.
    "application/problem+json": lambda response: {"code": response.json()["code"]},
    "application/x-ndjson": lambda response: list(map(json.loads, response.content.splitlines())),
    "application/vnd.apache.parquet": _parquet_rows,
    "text/csv": lambda response: list(csv.DictReader(io.StringIO(response.text, newline=""))),
}
