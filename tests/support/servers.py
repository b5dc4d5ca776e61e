"""Private Postgres, PgBouncer, Redis and S3 servers on free loopback ports."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import httpx
import psycopg
import redis

from tests.support.processes import HOST, Server, find_program, free_port


def unique_name():
    return f"test{uuid.uuid4().hex[:12]}"


def folder_without_root(server):
    """A folder, and the options that start a process in it, for a server that refuses root."""
    # Another user cannot enter pytest's folders.
    folder = Path(tempfile.mkdtemp(prefix=f"graphlabel-{server}-"))
    if os.geteuid() != 0:
        return folder, {"cwd": folder}
    shutil.chown(folder, "nobody")
    return folder, {"cwd": folder, "user": "nobody"}


class Postgres(Server):
    stop_signal = signal.SIGINT  # Postgres's fast shutdown: SIGTERM would wait for every client.

    def __init__(self):
        debian_folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        initdb = Path(find_program("initdb", "postgresql", debian_folders)).resolve()
        self.folder, options = folder_without_root("postgres")
        data = self.folder / "data"
        subprocess.run(
            [initdb, "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"],
            check=True,
            stdout=subprocess.DEVNULL,
            **options,
        )
        port = free_port()
        command = [initdb.with_name("postgres"), "-D", data, "-h", HOST, "-p", port, "-k", ""]
        command += ["-c", "fsync=off", "-c", "max_connections=200"]
        super().__init__(command, self.folder / "postgres.log", port, **options)

    def __exit__(self, *exception):
        if self.alive:
            self.stop()  # kill -9 would leak its shared memory.
        shutil.rmtree(self.folder)

    def is_ready(self):
        with contextlib.suppress(psycopg.OperationalError), self.connect():
            return True
        return False

    def url(self, database="postgres"):
        return f"postgresql+psycopg://postgres@{HOST}:{self.port}/{database}"

    def connect(self, database="postgres"):
        return psycopg.connect(
            host=HOST, port=self.port, user="postgres", dbname=database, autocommit=True
        )

    @contextlib.contextmanager
    def database(self):
        """The SQLAlchemy URL of a new, empty database."""
        name = unique_name()
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        yield self.url(name)
        with self.connect() as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


class PgBouncer(Server):
    """In transaction mode. Its two server connections take turns, so no client keeps a session."""

    def __init__(self, postgres):
        program = find_program("pgbouncer", "pgbouncer", ["/usr/sbin"])
        self.folder, options = folder_without_root("pgbouncer")
        port, self._postgres = free_port(), postgres
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host={HOST} port={postgres.port} user=postgres\n"
            f"[pgbouncer]\nlisten_addr = {HOST}\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\n"
            "default_pool_size = 2\nserver_round_robin = 1\n"
        )
        super().__init__([program, "pgbouncer.ini"], self.folder / "log", port, **options)

    def __exit__(self, *exception):
        super().__exit__(*exception)
        shutil.rmtree(self.folder)

    def in_front_of(self, postgres_url):
        return postgres_url.replace(f":{self._postgres.port}/", f":{self.port}/")


class Redis(Server):
    """With `certified_for`, such as "IP:127.0.0.1", it speaks TLS and signs its own certificate."""

    def __init__(self, folder, certified_for=None):
        port = free_port()
        command = [find_program("redis-server", "redis-server"), "--bind", HOST]
        command += ["--save", "", "--dir", folder]
        if certified_for is None:
            command += ["--port", port]
        else:
            self.certificate, key = _self_signed(folder, certified_for)
            command += ["--port", 0, "--tls-port", port, "--tls-auth-clients", "no"]
            command += ["--tls-cert-file", self.certificate, "--tls-key-file", key]
        super().__init__(command, folder / "redis.log", port)
        self.url = f"{'rediss' if certified_for else 'redis'}://{HOST}:{port}/0"

    def flush(self):
        with redis.Redis.from_url(self.url) as client:
            client.flushall()


def _self_signed(folder, name):
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    command = [find_program("openssl", "openssl"), "req", "-x509", "-nodes", "-subj", "/CN=test"]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"]
    command += ["-addext", f"subjectAltName={name}", "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


class S3(Server):
    """moto's S3 server. `environment` points botocore, and so s3fs, at it and nowhere else."""

    def __init__(self, folder):
        port = free_port()
        command = [sys.executable, "-m", "moto.server", "--host", HOST, "--port", port]
        super().__init__(command, folder / "s3.log", port)
        self.endpoint = f"http://{HOST}:{port}"
        key, secret = "local-test", "local-test-secret"
        self.client_options = {"endpoint_url": self.endpoint, "key": key, "secret": secret}
        self.environment = {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": key,
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def create_bucket(self):
        """The s3:// URL of a new, empty bucket."""
        name = unique_name()
        httpx.put(f"{self.endpoint}/{name}", trust_env=False).raise_for_status()
        return f"s3://{name}"
