import subprocess
import sys

import pytest

import graphlabel
from graphlabel.api.schemas import datasets, jobs, rows
from graphlabel.client.answers import records


def test_the_exports():
    assert graphlabel.__all__ == [
        "ApiError",
        "Client",
        "GraphLabelError",
        "InvalidInputError",
        "JobFailedError",
        "UnreachableError",
    ]
    assert set(graphlabel.__all__) <= set(dir(graphlabel))
    errors = [getattr(graphlabel, name) for name in graphlabel.__all__ if name != "Client"]
    assert all(issubclass(error, graphlabel.GraphLabelError) for error in errors)
    assert not hasattr(graphlabel, "Nothing")


def test_the_client_works_without_the_libraries_whose_objects_it_takes(service):
    code = f"""
import sys
import graphlabel
assert not {{"httpx", "numpy", "pydantic"}} & set(sys.modules)

class Absent:
    def find_spec(self, name, path, target=None):
        if name in ("pandas", "networkx", "torch", "torch_geometric", "fastapi", "sqlalchemy"):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Absent())
result = graphlabel.Client({service.url!r}).label(
    edges=[(0, 1), (2, 3)], labels={{0: "a", 2: "b"}}, method="label_propagation"
)
assert [row.label for row in result.labels()] == list("aabb")
"""
    finished = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr


@pytest.mark.parametrize(
    "schema",
    [
        datasets.Dataset,
        jobs.Job,
        rows.LabelRow,
        rows.ExpandedRow,
        rows.SuspectRow,
        rows.SuggestionRow,
    ],
)
def test_records_have_the_fields_that_the_service_sends(schema):
    record = getattr(records, schema.__name__)
    assert record.model_fields.keys() == schema.model_fields.keys() - {"labels_url"}
