import contextlib
import csv
import json
import os
import pty
import signal
import subprocess

import numpy as np
import pytest

from graphlabel import Client
from graphlabel.store import Role
from tests.support.chains import GIVEN, TRUTH, write_chains, write_csv
from tests.support.flaky import FlakyProxy, answer_with
from tests.support.idle import serving_without_worker
from tests.support.processes import HOST, free_port, wait_until
from tests.support.service import GRAPHLABEL

PROPAGATE = ("--method", "label_propagation")
ENDLESS = {"method": "supervised", "model": {"name": "gcn", "epochs": 100_000, "window": 0}}


def flags(files):
    return [word for part, path in files.items() for word in (f"--{part}", path)]


@pytest.fixture
def chains(tmp_path):
    return flags(write_chains(tmp_path))


@pytest.fixture
def idle(tmp_path):
    with serving_without_worker(tmp_path / "service") as api:
        yield api


@pytest.fixture(params=["in-process", "server"])
def where(request):
    is_remote = request.param == "server"
    return ["--server", request.getfixturevalue("service").url] if is_remote else []


@contextlib.contextmanager
def running(*arguments, **streams):
    """A real `graphlabel label`, which hears Ctrl-C even if the test run ignores it."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    environment = {k: v for k, v in os.environ.items() if not k.startswith("GRAPHLABEL_")}
    with subprocess.Popen(
        [GRAPHLABEL, "label", *arguments], env=environment | {"TERM": "xterm"}, text=True, **streams
    ) as process:
        signal.signal(signal.SIGINT, previous)
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("extension", "more"),
    [
        ("csv", PROPAGATE),
        ("jsonl", (*PROPAGATE, "--probabilities")),
        ("parquet", ("--probabilities", "--seed", 5, "--spec", '{"method": "supervised"}')),
    ],
)
def test_both_forms_write_the_same_bytes(graphlabel, service, chains, tmp_path, extension, more):
    here, there = tmp_path / f"here.{extension}", tmp_path / f"there.{extension}"

    local = graphlabel("label", *chains, *more, "-o", here, device="cpu")
    remote = graphlabel("label", *chains, *more, "-o", there, "--server", service.url)

    assert (local.exit_code, remote.exit_code) == (0, 0), local.output + remote.output
    assert here.read_bytes() == there.read_bytes()
    assert local.stdout.splitlines()[:3] == remote.stdout.splitlines()[:3]


def test_files_need_not_be_told_apart(graphlabel, where, tmp_path):
    files, told, untold = write_chains(tmp_path), tmp_path / "told.csv", tmp_path / "untold.csv"

    graphlabel("label", *flags(files), *PROPAGATE, *where, "-o", told)
    run = graphlabel("label", *files.values(), *PROPAGATE, *where, "-o", untold)

    assert run.exit_code == 0, run.output
    assert untold.read_bytes() == told.read_bytes()


def test_the_file_and_the_summary(graphlabel, where, tmp_path):
    files = write_chains(tmp_path)
    rows = [(*pair, "train") for pair in GIVEN.items()] + [("NA", "NA", "test")]
    write_csv(files["labels"], "id,label,split", rows)
    output = tmp_path / "out.csv"

    run = graphlabel(
        "label", *flags(files), *PROPAGATE, "--spec", '{"alpha": 0}', *where, "-o", output
    )

    with output.open(encoding="utf-8") as file:
        written = {row["node_id"]: row["label"] for row in csv.DictReader(file)}
    assert written == {node.replace("=", "'="): label for node, label in TRUTH.items()}
    assert [line.split() for line in run.stdout.splitlines()[:3]] == [
        ["class", "given", "pseudo", "predicted", "all"],
        ["01", "1", "0", "2", "3"],
        ["NA", "1", "0", "2", "3"],
    ]
    assert "test labels: 100.0%" in run.stdout
    assert "  0% " in run.stderr


def test_flags_choose_the_rows(graphlabel, where, tmp_path):
    files, output = write_chains(tmp_path), tmp_path / "out.jsonl"
    rows = [(*pair, "train") for pair in GIVEN.items()] + [("7", "01", "val")]
    write_csv(files["labels"], "id,label,split", rows)
    files["nodes"] = write_csv(tmp_path / "nodes.csv", "id,age", [(id_, 5) for id_ in TRUTH])

    def written(*chosen):
        run = graphlabel("label", *flags(files), *PROPAGATE, *where, *chosen, "-o", output)
        assert run.exit_code == 0, run.output
        return [json.loads(line) for line in output.read_text(encoding="utf-8").splitlines()]

    sure = written("--keep-given", "--min-confidence", 1, "--attributes")
    by_node = {row["node_id"]: row for row in sure}
    assert (by_node["7"]["label"], by_node["7"]["given_split"]) == ("01", "val")
    assert all(row["confidence"] == 1 and "age" in row["attributes"] for row in sure)
    rest = written("--unlabeled", "--max-confidence", 1, "--sort", "-probabilities.NA")
    assert [row["label"] for row in rest] == ["NA", "01", "01"]


def test_users_text_is_neither_markup_nor_an_escape(graphlabel, where, tmp_path):
    files = write_chains(tmp_path, {"007": "[/red] :cat:", "=1+1": "\x1b]0;x\x07\x9b2J"})
    arguments = ("label", *flags(files), *PROPAGATE, *where, "-o", tmp_path / "out.csv")

    shown = graphlabel(*arguments)
    write_csv(files["edges"], "source,target,weight", [("a", "b", "[/b]\x1b[2J")])
    refused = graphlabel(*arguments)

    assert "[/red] :cat:" in shown.stdout
    assert r"\x1b]0;x\x07\x9b2J" in shown.stdout
    assert "[/b]" in refused.stderr
    assert not set("\x1b\x07\x9b") & set(shown.output + refused.output)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (("--features", "absent.csv"), "absent.csv: No such file"),
        (("--method", "magic"), "magic"),
        (("--spec", "{alpha: 1}"), "--spec is not JSON"),
        (("--options", "[]"), "JSON object"),
        (("--options", '{"label_column": "kind"}'), "unmatched_option"),
        (("--options", '{"labelcolumn": "kind"}'), "labelcolumn"),
        (("-o", "out.ods"), ".csv, .jsonl, .parquet or .xlsx"),
        (("-o", "absent/out.csv"), "does not exist"),
        (("-o", "labels.csv"), "is an input"),
    ],
)
def test_bad_input_exits_with_2(graphlabel, where, chains, tmp_path, monkeypatch, mistake, words):
    monkeypatch.chdir(tmp_path)

    run = graphlabel("label", *chains, *where, "-q", "-o", "out.csv", *mistake)

    assert (run.exit_code, len(run.output.splitlines())) == (2, 1)
    assert words in run.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["edges.csv", "labels.csv"]


def test_a_failed_job_exits_with_1(graphlabel, where, chains, tmp_path):
    np.save(tmp_path / "huge.npy", np.full((6, 50), 3e38))
    nodes = write_csv(tmp_path / "nodes.csv", "id", [[node] for node in TRUTH])
    data = (*chains, "--nodes", nodes, "--features", tmp_path / "huge.npy")
    spec = {"method": "supervised", "model": "gcn", "normalize": "none", "runs": 1}

    run = graphlabel("label", *data, *where, "--spec", json.dumps(spec), "-o", tmp_path / "out.csv")

    assert (run.exit_code, "(diverged)" in run.stderr) == (1, True), run.output
    assert not (tmp_path / "out.csv").exists()


def test_an_absent_or_failing_service_exits_with_3(graphlabel, idle, chains, tmp_path, monkeypatch):
    monkeypatch.setattr("graphlabel.client.connection._FIRST_CONTACT_SECONDS", 0)
    with FlakyProxy(idle) as proxy:
        proxy.spoil(".*", answer_with(500))
        for url in (f"http://{HOST}:{free_port()}", proxy.url):
            run = graphlabel("label", *chains, "-o", tmp_path / "out.csv", server=url)
            assert (run.exit_code, url in run.stderr) == (3, True)


def test_a_key_that_may_not_write_exits_with_4(graphlabel, idle, chains, tmp_path):
    key = idle.store.keys.create("tests", Role.READ)
    arguments = ("label", *chains, "-o", tmp_path / "out.csv", "--server", idle.client.base_url)

    run = graphlabel(*arguments, api_key=key)

    assert (run.exit_code, "read_only_key" in run.stderr) == (4, True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_cancels_the_job(idle, chains, tmp_path, number):
    url, (screen, terminal) = str(idle.client.base_url), pty.openpty()
    arguments = (*chains, "-o", tmp_path / "out.csv", "--server", url)
    with running(*arguments, stderr=terminal) as process, Client(url) as client:
        os.close(terminal)
        shown = b""
        while b"queued" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(number)
        with os.fdopen(screen, "rb", buffering=0) as rest, contextlib.suppress(OSError):
            while more := rest.read(4096):
                shown += more

        (job,) = client.jobs()
        assert (process.wait(30), job.status) == (130, "canceled")
    assert f"Canceled the job {job.id}" in shown.decode()
    assert "━" in shown.decode()


def test_ctrl_c_stops_training_in_process(chains, tmp_path):
    log, output = tmp_path / "log", tmp_path / "out.csv"
    arguments = (*chains, "-o", output, "--spec", json.dumps(ENDLESS | {"runs": 100}))
    with log.open("w") as stderr, running(*arguments, stderr=stderr) as process:
        wait_until(lambda: "preparing\n" in log.read_text().rstrip(), "training to start")
        process.send_signal(signal.SIGINT)

        assert process.wait(20) == 130
    assert log.read_text().endswith("Interrupted.\n")
    assert not output.exists()


@pytest.mark.parametrize(
    ("flag", "direction"), [((), "directed"), (("--undirected",), "undirected")]
)
def test_the_summary_shows_how_the_edges_were_read(graphlabel, tmp_path, flag, direction):
    files = {"edges": tmp_path / "pays.csv", "nodes": tmp_path / "people.csv"}
    files["edges"].write_text("source,target,sum\na,b,5\nc,d,7\n")
    files["nodes"].write_text("id,name,label\na,Al Li,x\nb,Bo Ma,\nc,Cy Ng,y\nd,Di Oz,\n")
    more = (*flag, "--text-column", "name", "-o", tmp_path / "out.csv")
    ran = graphlabel("label", *flags(files), *PROPAGATE, *more)

    assert f"The relation 'pays' is {direction}, with the columns 'sum'." in ran.stdout
    assert "not used as text" not in ran.stderr
