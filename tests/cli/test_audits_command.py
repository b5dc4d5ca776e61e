import json

from graphlabel import Client
from tests.support.api import PROPAGATE
from tests.support.chains import EDGES, GIVEN


def test_a_sheet_is_filled_in_and_the_proven_rows_are_written(graphlabel, service, tmp_path):
    def audits(*arguments):
        return graphlabel("audits", *arguments, server=service.url)

    with Client(service.url) as client:
        result = client.label(edges=EDGES, labels=GIVEN, spec=PROPAGATE)
        truth = {row.node_id: row.label for row in result.labels() if row.source != "given"}
    audit = audits("create", result.job.id, "--min-confidence", 0, "--size", 50).stdout.strip()
    sheet, proven = tmp_path / "sample.csv", tmp_path / "proven.jsonl"
    assert audits("download", audit, "-o", proven).exit_code == 2

    audits("sample", audit, "-o", sheet)
    text = sheet.read_text()
    for node, label in truth.items():
        text = text.replace(f"\n{node},,", f"\n{node},{label},")
    sheet.write_text(text)
    assert "At least 100.0% of the" in audits("answer", audit, sheet, "--reviewer", "ann").stdout

    assert json.loads(audits("show", audit, "--json").stdout)["answered"] == len(truth)
    assert audits("list", result.job.id).stdout.startswith(audit)
    audits("download", audit, "-o", proven)
    rows = map(json.loads, proven.read_text().splitlines())
    assert {row["node_id"]: row["label"] for row in rows} == truth


def test_a_project_stands_for_its_current_round(graphlabel, service, tmp_path, monkeypatch):
    def audits(*arguments):
        return graphlabel("audits", *arguments, server=service.url)

    terms = ("--min-confidence", 0, "--size", 2)
    with Client(service.url) as client:
        dataset = client.upload(edges=EDGES, labels=GIVEN)
        project = client.create_project("audited-by-name", dataset, spec=PROPAGATE)
        assert "a job or a project" in audits("create", *terms).stderr
        assert "Train it first" in audits("create", "--project", project.name, *terms).stderr
        result = project.train(progress=False)

        audit = client.audit(audits("create", "--project", project.name, *terms).stdout.strip())
        answers = tmp_path / "answers.csv"
        answers.write_text(f"id,label\n{audit.node_ids[0]},other\n")
        monkeypatch.setenv("GRAPHLABEL_REVIEWER", "from-the-shell")
        audits("answer", audit.id, answers)

        assert [row.reviewer for row in project.history()] == ["from-the-shell"]
        for job in (result, *project.rounds()):
            assert client.job(job).id == audit.job_id
            assert [each.id for each in client.audits(job)] == [audit.id]
        assert [each.id for each in client.audits(project=project)] == [audit.id]
