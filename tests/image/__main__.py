"""Builds the image, and follows docs/deploy.md with it. That page says what this needs."""

import argparse
import csv
import io
import json
import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import httpx

from graphlabel.core.text.choice import DEFAULT_ENCODER
from tests.image import building
from tests.image.engine import Engine
from tests.image.manual import PROJECT, Shell, blocks
from tests.support import labelling
from tests.support.processes import HOST, wait_until
from tests.support.requirements import shared_folder

USER = "10001"
TEXT_LABELS = 200


def make_images(engine, shell):
    resolved = json.loads(shell.run("docker compose --profile '*' config --format json"))
    services = resolved["services"]
    ours = [f"{PROJECT}-{name}" for name in ("migrate", "api", "worker", "keys")]
    building.make_base(engine)
    building.make_servers(engine, [services[name]["image"] for name in ("postgres", "redis")])
    building.build_dockerfile(engine, [*ours, "graphlabel"])


def connect(shell, key):
    url, headers = f"http://{HOST}:{shell.port}", {"Authorization": f"Bearer {key}"}
    client = httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False)
    return SimpleNamespace(url=url, client=client)


def read_labels(text, id_column):
    return {row[id_column]: row["label"] for row in csv.DictReader(io.StringIO(text))}


def write_text_case(folder):
    """Some of Stack Overflow's titles with their labels, and the truth about all of them."""
    case = shared_folder() / "field" / "stackoverflow"
    shutil.copy(case / "rows.csv", folder)
    lines = (case / "truth.csv").read_text().splitlines(keepends=True)
    (folder / "labels.csv").write_text("".join(lines[: 1 + TEXT_LABELS]))
    return read_labels("".join([lines[0], *lines[1 + TEXT_LABELS :]]), "id")


def accuracy(download, truth):
    answers = read_labels(download, "node_id")
    return sum(answers[node] == label for node, label in truth.items()) / len(truth)


def submit(api, **paths):
    files = {part: (path.name, path.read_bytes()) for part, path in paths.items()}
    return labelling.answer(api.client.post("/v1/label", files=files))["id"]


def label_cora_and_text(api, folder, truth):
    """Both at once, so that each worker takes one. Returns the id of the text's job."""
    cora = shared_folder() / "data" / "cora"
    text_job = submit(api, nodes=folder / "rows.csv", labels=folder / "labels.csv")
    cora_job = submit(
        api, edges=cora / "edges.csv", features=cora / "words.npz", labels=cora / "labels.csv"
    )
    text, graph = (labelling.wait_for_job(api, job) for job in (text_job, cora_job))
    assert text["status"] == graph["status"] == "succeeded", (text, graph)
    assert text["text_encoder"], text
    on_cora = labelling.final_test_accuracy(api, cora_job)
    on_text = accuracy(labelling.download(api, text_job), truth)
    print(f"Cora: {on_cora:.1%}. Text: {on_text:.1%}.")
    assert min(on_cora, on_text) > 0.8
    return text_job


def follow_the_compose_steps(shell, truth):
    [first] = blocks("Deploying with Docker")
    listed, key = shell.run(*first, "echo", 'echo "$KEY"').splitlines()
    assert json.loads(listed)["items"] == []
    [(more_workers, on_the_gpu, stop)] = blocks("Everyday commands")
    shell.run(more_workers, on_the_gpu, *blocks("Grafana")[0])

    assert "admin" in shell.run("docker compose run --rm -T keys list")
    assert len(shell.run("docker compose ps --quiet worker").split()) == 2
    for service in ("api", "worker"):
        assert shell.run(f"docker compose exec -T {service} id -u").strip() == USER

    api = connect(shell, key)
    job = label_cora_and_text(api, shell.folder, truth)
    labels = labelling.download(api, job)
    backup, restore = blocks("Backup and restore")
    shell.run(*backup, stop, "docker compose --profile '*' down --volumes", *restore)
    assert labelling.download(api, job) == labels
    shell.run(*blocks("Upgrades")[0], stop)


def run_one_container(shell):
    [lines] = blocks("Images")
    *starting, making_a_key = lines
    shell.run(*starting)
    api = connect(shell, "none yet")
    wait_until(lambda: is_ready(api), "the embedded service", labelling.PATIENCE_SECONDS)
    labelling.label_karate(connect(shell, shell.run(making_a_key).strip()))


def is_ready(api):
    try:
        return api.client.get("/readyz").is_success
    except httpx.TransportError:
        return False


def label_text_with_no_network(shell, truth):
    shell.folder.chmod(0o777)
    container = "docker run --rm --network none --volume .:/files --workdir /files graphlabel"
    printed = shell.run(f"{container} label --nodes rows.csv --labels labels.csv -o out.csv 2>&1")
    share = accuracy((shell.folder / "out.csv").read_text(), truth)
    print(f"Text with no network: {share:.1%}.")
    assert DEFAULT_ENCODER in printed, printed
    assert share > 0.8


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compose", type=Path, required=True, help="Compose 2 or newer")
    parser.add_argument(
        "--folder",
        type=Path,
        default=Path("/var/tmp/graphlabel-image"),
        help="where images are kept for the next run",
    )
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)

    engine = Engine(options.folder.absolute(), options.compose.absolute())
    with engine, tempfile.TemporaryDirectory() as scratch:
        shell = Shell(engine, Path(scratch))
        make_images(engine, shell)
        truth = write_text_case(shell.folder)
        follow_the_compose_steps(shell, truth)
        run_one_container(shell)
        label_text_with_no_network(shell, truth)
    print("The image works.")


if __name__ == "__main__":
    main()
