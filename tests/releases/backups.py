"""A stopped service's database and files, with its recorded answers, as one archive."""

import contextlib
import json
import sqlite3
import subprocess
import tarfile
from pathlib import Path

import psycopg

from tests.support.processes import find_program

FOLDER = Path(__file__).parent
RELEASES = sorted(path.parent.name for path in FOLDER.glob("*/embedded.tar.xz"))

# Newer versions of pg_dump write lines that only psql, or only a newer server, understands.
_NOT_PORTABLE = ("\\restrict", "\\unrestrict", "SET transaction_timeout")


def save(archive, deployment, recording):
    folder = deployment.folder
    (folder / "recording.json").write_text(json.dumps(recording))
    if url := deployment.settings.get("database_url"):
        (folder / "dump.sql").write_text(_dump(url), encoding="utf-8")
        names = ["dump.sql", "data/files"]
    else:
        with contextlib.closing(sqlite3.connect(folder / "data/graphlabel.db")) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        names = ["data/graphlabel.db", "data/files"]
    with tarfile.open(archive, "w:xz", format=tarfile.GNU_FORMAT, preset=9) as tar:
        for name in [*names, "recording.json"]:
            tar.add(folder / name, name, filter=_without_owner)


def restore(archive, deployment):
    """Returns the recording."""
    folder = deployment.folder
    with tarfile.open(archive) as tar:
        # Early patch releases of Python 3.11 have no filters, and 3.12 warns without one.
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(folder)
    if url := deployment.settings.get("database_url"):
        with psycopg.connect(_libpq_url(url)) as connection:
            connection.execute((folder / "dump.sql").read_bytes())
    return json.loads((folder / "recording.json").read_text())


def _dump(url):
    debian_folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    command = [find_program("pg_dump", "postgresql", debian_folders), _libpq_url(url)]
    command += ["--no-owner", "--no-acl", "--rows-per-insert=1000"]
    lines = subprocess.check_output(command, encoding="utf-8").split("\n")
    return "\n".join(line for line in lines if not line.startswith(_NOT_PORTABLE))


def _libpq_url(url):
    return url.replace("+psycopg", "")


def _without_owner(entry):
    entry.uid = entry.gid = entry.mtime = 0
    entry.uname = entry.gname = ""
    return entry
