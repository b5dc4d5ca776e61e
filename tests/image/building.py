"""The images that the compose file needs, made with no registry."""

import os
import ssl
import subprocess
from pathlib import Path

from tests.support.processes import find_program
from tests.support.requirements import ROOT

BASE, SERVERS = "localhost/python-base", "localhost/servers"
BUNDLE = "/etc/ssl/certs/ca-certificates.crt"

# What the compose file expects of the official Postgres image. Any other command runs as given.
ENTRYPOINT = """#!/bin/sh -e
[ $# = 0 ] || exec "$@"
export PGDATA=/var/lib/postgresql/data PATH=$PATH:$(echo /usr/lib/postgresql/*/bin)
install -d -o postgres -m 700 $PGDATA /run/postgresql
as_postgres="setpriv --reuid=postgres --regid=postgres --init-groups"
if [ ! -f $PGDATA/PG_VERSION ]; then
  echo "$POSTGRES_PASSWORD" > /tmp/password
  $as_postgres initdb --username "$POSTGRES_USER" --pwfile /tmp/password --encoding UTF8
  echo "host all all all scram-sha-256" >> $PGDATA/pg_hba.conf
  echo "CREATE DATABASE $POSTGRES_USER" | $as_postgres postgres --single postgres
fi
exec $as_postgres postgres -c 'listen_addresses=*'
"""
# The official Redis image is compiled with protected mode off.
REDIS_SERVER = '#!/bin/sh\nexec /usr/bin/redis-server "$@" --protected-mode no\n'


def make_base(engine):
    """It trusts this machine's certificates, and reaches the model hub as this machine does."""
    settings = {name: value for name, value in os.environ.items() if name.startswith("HF_HUB_")}
    settings |= {"PIP_CERT": BUNDLE, "SSL_CERT_FILE": BUNDLE}
    packages = ["python3-venv", "python-is-python3", "ca-certificates"]
    uploads = {ssl.get_default_verify_paths().cafile or BUNDLE: BUNDLE}
    _bootstrap(engine, BASE, packages, uploads, [f"ENV {k}={v}" for k, v in settings.items()])


def make_servers(engine, names):
    """One image with Postgres and Redis, under each of `names`."""
    uploads = {}
    for name, script in {"entrypoint": ENTRYPOINT, "redis-server": REDIS_SERVER}.items():
        (engine.folder / name).write_text(script)
        (engine.folder / name).chmod(0o755)
        uploads[engine.folder / name] = f"/usr/local/bin/{name}"
    # Debian's set-up takes another port if this machine has a Postgres.
    changes = ['ENTRYPOINT ["/usr/local/bin/entrypoint"]', "STOPSIGNAL SIGINT", "ENV PGPORT=5432"]
    _bootstrap(engine, SERVERS, ["postgresql", "redis-server"], uploads, changes)
    engine.podman("tag", SERVERS, *(f"docker.io/library/{name}" for name in names))


def build_dockerfile(engine, names):
    options = ["--network=host", "--layers", "--format=docker", f"--build-arg=BASE={BASE}"]
    if (wheels := os.environ.get("PIP_FIND_LINKS")) and Path(wheels).is_dir():
        source = "TORCH_SOURCE=--find-links=/wheels --no-index"
        options += [f"--volume={wheels}:/wheels:ro", f"--build-arg={source}"]
    tags = [f"--tag=docker.io/library/{name}" for name in names]
    subprocess.run(
        [engine.program, "build", *options, *tags, ROOT], env=engine.environment, check=True
    )


def _bootstrap(engine, name, packages, uploads, changes):
    if engine.has_image(name):
        return
    archive = engine.folder / "root.tar"
    hooks = [f'--customize-hook=cp {here} "$1{there}"' for here, there in uploads.items()]
    command = [find_program("mmdebstrap", "mmdebstrap"), "--variant=minbase", *hooks]
    subprocess.run([*command, f"--include={','.join(packages)}", "bookworm", archive], check=True)
    engine.podman("import", *(f"--change={change}" for change in changes), archive, name)
    archive.unlink()
