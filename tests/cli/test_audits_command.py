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
