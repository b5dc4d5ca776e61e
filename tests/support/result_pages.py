"""Jobs to look at on the web page, and the rows of what it downloads."""

import csv
import io
import json
import random

import openpyxl
import pyarrow.parquet as pq

from tests.support.browser import press_to_download

MARKUP = "<img src=x onerror=alert(1)>"
FORMATS = ("Excel", "CSV", "JSON Lines", "Parquet")


def tickets(rows=240, **more):
    """Three classes, the last one rare. The first 60 rows train, and the next 20 test."""
    draw = random.Random(0)
    words = {"café": "invoice refund fee", MARKUP: "login locked code", "rare": "scam stolen fee"}
    every_word = " ".join(words.values()).split()
    nodes = []
    for row in range(rows):
        label = "rare" if row % 12 == 5 else list(words)[row % 2]
        said = draw.choices(words[label].split(), k=3) + draw.choices(every_word, k=3)
        node = {"id": str(10**18 + row), "attributes": {"message": f"It's $({' '.join(said)})"}}
        if row < 80:
            node |= {"label": label, "split": "train" if row < 60 else "test"}
        nodes.append(node)
    return {"name": "Tickets", "nodes": nodes, "spec": {"effort": "fast"}, **more}


def downloaded_rows(page, file_format):
    """The ids, labels and other cells of the file behind the button of that format."""
    name, content = press_to_download(page, f"Download {file_format}")
    match name.rpartition(".")[2]:
        case "xlsx":
            header, *rows = openpyxl.load_workbook(io.BytesIO(content)).active.values
            return [dict(zip(header, row, strict=True)) for row in rows]
        case "csv":
            return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
        case "jsonl":
            return [json.loads(line) for line in content.splitlines()]
        case _:
            return pq.read_table(io.BytesIO(content)).to_pylist()


def shown_count(page):
    """The number of rows that the screen promises, once it has been counted."""
    figure = page.locator(".total strong, .outcome:not([aria-busy]) strong").first
    return int(figure.inner_text().split()[0].replace(",", ""))
