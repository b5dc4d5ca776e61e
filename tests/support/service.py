"""Real `graphlabel` processes that share one folder and one set of settings."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import httpx
import sqlalchemy

from tests.support.processes import HOST, Process, Server, free_port

GRAPHLABEL = Path(sys.executable).with_name("graphlabel")


class Api(Server):
    """`graphlabel serve`, with an httpx `client` aimed at it."""

    def __init__(self, command, log_path, port, **popen_options):
        super().__init__(command, log_path, port, **popen_options)
        self.url = f"http://{HOST}:{port}"
        self.client = httpx.Client(base_url=self.url, timeout=90, trust_env=False)

    def __exit__(self, *exception):
        self.client.close()
        super().__exit__(*exception)

    def is_ready(self):
        return super().is_ready() and self.client.get("/healthz").is_success


class Deployment(contextlib.ExitStack):
    """Starts `graphlabel` commands, and kills them all at the end of its `with` block.

    Keyword arguments, here and on each method, are settings: `lease_seconds=2` becomes
    `GRAPHLABEL_LEASE_SECONDS=2`. With none, `serve()` is the embedded service. It
    has no text encoder unless one is asked for, as loading one takes seconds.
    """

    def __init__(self, folder, *, environment=None, program=(GRAPHLABEL,), **settings):
        super().__init__()
        self.folder = Path(folder)
        self.data_dir = self.folder / "data"
        self.program = program
        self.settings = {"data_dir": self.data_dir, "device": "cpu", "text_encoder": "none"}
        self.settings |= settings
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("GRAPHLABEL_", "AWS_"))
        } | (environment or {})
        self.processes = []

    def run(self, *arguments, check=True, **settings):
        """Run a command to its end, such as `run("migrate")`."""
        finished = subprocess.run(
            [*self.program, *map(str, arguments)],
            capture_output=True,
            text=True,
            timeout=120,
            **self._popen_options(settings),
        )
        if check and finished.returncode:
            raise RuntimeError(f"{finished.args} failed:\n{finished.stdout}{finished.stderr}")
        return finished

    def serve(self, *arguments, **settings):
        """Start the API and wait until it answers."""
        port = free_port()
        command = [*self.program, "serve", "--host", HOST, "--port", port, *arguments]
        return self._start(Api(command, self._log("api"), port, **self._popen_options(settings)))

    def worker(self, *arguments, **settings):
        """Start a Celery worker. It takes queued jobs a few seconds later."""
        command = [*self.program, "worker", *arguments]
        return self._start(Process(command, self._log("worker"), **self._popen_options(settings)))

    def query(self, statement, **parameters):
        """Run SQL on the service's database, and return its rows."""
        url = self.settings.get("database_url", f"sqlite:///{self.data_dir}/graphlabel.db")
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
        with engine.begin() as connection:
            result = connection.execute(sqlalchemy.text(statement), parameters)
            return result.all() if result.returns_rows else []

    def logs(self):
        return "\n".join(f"--- {each.log_path.name}\n{each.log}" for each in self.processes)

    def _start(self, process):
        self.processes.append(process)
        return self.enter_context(process)

    def _log(self, name):
        return self.folder / f"{name}-{len(self.processes)}.log"

    def _popen_options(self, settings):
        variables = {
            f"GRAPHLABEL_{name.upper()}": str(value)
            for name, value in (self.settings | settings).items()
        }
        return {"cwd": self.folder, "env": self.environment | variables}
