"""Small databases, written as dictionaries of columns, in each form that an upload takes."""

import csv
import io
import sqlite3
from contextlib import closing

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from graphlabel.core.errors import InvalidInputError
from graphlabel.ingest import Limits, Options, Upload, read_files


def rows_of(columns):
    return list(zip(*columns.values(), strict=True))


def csv_of(columns):
    text = io.StringIO()
    csv.writer(text).writerows([list(columns), *rows_of(columns)])
    return text.getvalue().encode()


def as_csv(tables):
    return {f"{name}.csv": csv_of(columns) for name, columns in tables.items()}


def as_parquet(tables):
    files = {}
    for name, columns in tables.items():
        pq.write_table(pa.table(columns), file := io.BytesIO())
        files[f"{name}.parquet"] = file.getvalue()
    return files


def as_workbook(tables):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        for name, columns in tables.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate([list(columns), *rows_of(columns)]):
                sheet.write_row(number, 0, row)
    return {"book.xlsx": file.getvalue()}


def as_sqlite(tables, constraints=None, script=""):
    """`constraints` holds the clauses that end each table's definition."""
    with closing(sqlite3.connect(":memory:")) as database:
        for name, columns in tables.items():
            parts = [*(f'"{column}"' for column in columns), *(constraints or {}).get(name, ())]
            database.execute(f'create table "{name}" ({", ".join(parts)})')
            marks = ",".join("?" * len(columns))
            database.executemany(f'insert into "{name}" values ({marks})', rows_of(columns))
        database.executescript(script)
        return {"data.sqlite": database.serialize()}


def uploads_of(files, labels=None, part="tables"):
    uploads = [Upload(part, name, io.BytesIO(content)) for name, content in files.items()]
    if labels:
        uploads.append(Upload("labels", "labels.csv", io.BytesIO(csv_of(labels))))
    return uploads


def read_tables(files, /, labels=None, limits=None, **options):
    return read_files(uploads_of(files, labels), Options(**options), Limits(**limits or {}))


def refusal_of(files, labels=None, **options):
    with pytest.raises(InvalidInputError) as raised:
        read_tables(files, labels, **options)
    return raised.value


def links_of(read):
    return {link.source: link.to for link in read.links}


def warned(read, code):
    return " ".join(warning.detail for warning in read.warnings if warning.code == code)
