"""The compose file without a Docker engine: each service's command runs as a local process.

Only what a container would supply is swapped: host names, the port, and the paths of volumes.
"""

import contextlib
import json
import os
import re
import subprocess

import psycopg
import pytest
import yaml

from tests.support.labelling import KARATE_NODES, label_karate
from tests.support.processes import HOST, Process, find_program, free_port, wait_until
from tests.support.requirements import ROOT
from tests.support.servers import Postgres, Redis
from tests.support.service import GRAPHLABEL, Api

PROVISIONING = ROOT / "deploy" / "grafana" / "provisioning"
DASHBOARD = json.loads((PROVISIONING / "dashboards" / "graphlabel.json").read_text())
QUERIES = {each["name"]: each["query"] for each in DASHBOARD["templating"]["list"]} | {
    f"{panel['title']} {target['refId']}": target["rawSql"]
    for panel in DASHBOARD["panels"]
    for target in panel["targets"]
}


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    """The file as compose itself validates and resolves it."""
    no_variables = tmp_path_factory.mktemp("variables") / ".env"
    no_variables.touch()
    command = [find_program("docker-compose", "docker-compose"), "--env-file", no_variables]
    command += [word for name in ("gpu", "grafana", "keys") for word in ("--profile", name)]
    resolved = subprocess.check_output(
        [*command, "config"], cwd=ROOT, env={"PATH": os.environ["PATH"]}
    )
    return yaml.safe_load(resolved)["services"]


class LocalCompose(contextlib.ExitStack):
    def __init__(self, services, folder, postgres, redis):
        super().__init__()
        self.services, self.folder, self.postgres = services, folder, postgres
        self.port = free_port()
        self.swaps = {
            "postgres:5432": f"{HOST}:{postgres.port}",
            "redis:6379": f"{HOST}:{redis.port}",
            "^postgres$": HOST,
            "(^|(?<=:))8000": str(self.port),
            "^/data$": str(folder / "data"),
            "^/grafana": str(ROOT / "deploy" / "grafana"),
        }
        self.processes = []

    def localize(self, text):
        for pattern, local in self.swaps.items():
            text = re.sub(pattern, local, text)
        return text

    def command(self, name, *arguments):
        service = self.services[name]
        entrypoint = service.get("entrypoint") or (image_entrypoint() if "build" in service else [])
        return [self.localize(word) for word in [*entrypoint, *(arguments or service["command"])]]

    def options(self, name):
        variables = self.services[name]["environment"].items()
        environment = {variable: self.localize(value) for variable, value in variables}
        environment["PATH"] = f"{GRAPHLABEL.parent}{os.pathsep}{os.environ['PATH']}"
        environment["PGPORT"] = str(self.postgres.port)
        return {"env": environment, "cwd": self.folder}

    def run(self, name, *arguments):
        return subprocess.check_output(
            self.command(name, *arguments), text=True, **self.options(name)
        )

    def up(self, name, kind=Process, *more):
        process = kind(self.command(name), self.folder / f"{name}.log", *more, **self.options(name))
        self.processes.append(process)
        return self.enter_context(process)

    def is_healthy(self, name):
        _, *check = map(self.localize, self.services[name]["healthcheck"]["test"])
        return subprocess.run(check, **self.options(name)).returncode == 0

    def logs(self):
        return "\n".join(process.log for process in self.processes)


def image_entrypoint():
    return json.loads(re.search(r"^ENTRYPOINT (.*)", (ROOT / "Dockerfile").read_text(), re.M)[1])


@pytest.fixture(scope="module")
def service(services, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compose")
    with Postgres() as postgres, Redis(folder) as redis:
        user = services["postgres"]["environment"]["POSTGRES_USER"]
        with postgres.connect() as connection:  # As the Postgres image does on its first start.
            connection.execute(f"CREATE ROLE {user} SUPERUSER LOGIN")
            connection.execute(f"CREATE DATABASE {user}")
        with LocalCompose(services, folder, postgres, redis) as compose:
            compose.run("migrate")
            compose.up("worker")
            compose.api = compose.up("api", Api, compose.port)
            yield compose


@pytest.fixture(scope="module")
def job(service):
    """A job run with the key from the command at the top of the compose file."""
    assert service.api.client.get("/v1/jobs").status_code == 401
    documented = re.search(
        r"exec -T api graphlabel (.*)", (ROOT / "docker-compose.yml").read_text()
    )
    key = service.run("api", *documented[1].split()).strip()
    service.api.client.headers["Authorization"] = f"Bearer {key}"
    return label_karate(service.api)


@pytest.fixture(scope="module")
def first_round(service, job):
    """The job of a project that has estimates, two reviewers of one node, and an audit."""

    def post(path, **body):
        wait = {"Prefer": "wait=120"}
        response = service.api.client.post(f"/v1/{path}", json=body, headers=wait)
        return response.raise_for_status().json()

    dataset = post(f"datasets/{job['dataset_id']}/labels", labels=[{"id": 2, "label": None}])
    post("projects", name="club", dataset_id=dataset["id"], spec={"effort": "fast"})
    sides = {1: "Mr. Hi", 32: "Officer"}
    labels = [{"id": node, "label": side, "split": "train"} for node, side in sides.items()]
    for reviewer in ("first", "second"):
        post("projects/club/labels", reviewer=reviewer, labels=labels)
    trained = post("projects/club/rounds")
    post(f"jobs/{trained['id']}/audits", min_confidence=0, size=1)
    return trained


@pytest.fixture(scope="module")
def grafana_connection(service):
    for _ in range(2):  # Every `docker compose up` runs it.
        service.run("grafana-reader")
    sources = yaml.safe_load((PROVISIONING / "datasources" / "graphlabel.yml").read_text())
    [source] = sources["datasources"]
    address = f"{source['user']}@{service.localize(source['url'])}/{source['jsonData']['database']}"
    with psycopg.connect(f"postgresql://{address}", autocommit=True) as connection:
        yield connection


def test_only_the_api_and_grafana_are_published_and_on_loopback(services):
    published = {name: each["ports"] for name, each in services.items() if "ports" in each}

    assert published.keys() == {"api", "grafana"}
    assert all(HOST in str(port) for ports in published.values() for port in ports)


def test_the_gpu_worker_is_the_worker_on_cuda(services):
    gpu, cpu = services["gpu-worker"], services["worker"]

    assert gpu["environment"] == cpu["environment"] | {"GRAPHLABEL_DEVICE": "cuda"}
    assert (gpu["command"], gpu["volumes"]) == (cpu["command"], cpu["volumes"])
    assert gpu["build"]["args"] == {"DEVICE": "cuda"}


def test_managing_keys_leaves_the_number_of_workers_alone(services):
    assert services["keys"]["depends_on"].keys() == {"migrate"}
    assert services["migrate"]["depends_on"].keys() == {"postgres"}


def test_no_documented_command_captures_a_build_log():
    captured = re.findall(r"\$\(docker compose (\w+)", (ROOT / "docs" / "deploy.md").read_text())
    assert set(captured) == {"exec"}


def test_the_first_key_labels_a_graph_and_reaches_no_log(service, job):
    assert len(job["labels"]) == KARATE_NODES
    assert "admin" in service.run("keys")
    assert service.api.client.headers["Authorization"].split()[1] not in service.logs()


@pytest.mark.parametrize("name", ["api", "worker"])
def test_health_check_passes(service, name):
    assert wait_until(lambda: service.is_healthy(name), f"{name} to be healthy")


@pytest.mark.parametrize("name", QUERIES)
def test_dashboard_query_finds_rows(grafana_connection, first_round, name):
    in_range = r"\1 BETWEEN now() - interval '7 days' AND now()"
    query = re.sub(r"\$__timeFilter\((\w+)\)", in_range, QUERIES[name])
    query = query.replace("${job:sqlstring}", f"'{first_round['id']}'")
    query = query.replace("${project:sqlstring}", "'club'")

    assert grafana_connection.execute(query).fetchall()


@pytest.mark.parametrize("table", ["api_keys", "webhooks", "audit_samples"])
def test_grafana_cannot_read_secrets(grafana_connection, table):
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        grafana_connection.execute(f"SELECT * FROM {table}")
