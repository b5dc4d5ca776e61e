"""Writes the fixtures of the `graphlabel` that is on the path. ../README.md says how to run it."""

import argparse
import tempfile
from pathlib import Path

import graphlabel
from tests.releases import backups
from tests.releases.recorder.installation import record_installation
from tests.releases.surface import snapshot
from tests.support.servers import Postgres
from tests.support.service import Deployment


def record_embedded(scratch, destination):
    with Deployment(scratch) as deployment:
        record_installation(deployment, destination / "embedded.tar.xz")


def record_postgres(scratch, destination):
    with (
        Postgres() as postgres,
        postgres.database() as url,
        Deployment(scratch, database_url=url) as deployment,
    ):
        record_installation(deployment, destination / "postgres.tar.xz")


def record_surface(scratch, destination):
    with Deployment(scratch) as deployment:
        snapshot.save(destination, deployment.serve(), deployment)


PARTS = {"embedded": record_embedded, "postgres": record_postgres, "surface": record_surface}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", help="the name of the folder to write")
    parser.add_argument("--only", choices=PARTS)
    arguments = parser.parse_args()
    destination = backups.FOLDER / arguments.release
    destination.mkdir(exist_ok=True)
    for name in [arguments.only] if arguments.only else PARTS:
        print(f"Recording {name} from {Path(graphlabel.__file__).parent}")
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](scratch, destination)


if __name__ == "__main__":
    main()
