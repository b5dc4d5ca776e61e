import re

import pytest

from tests.support.api import answer, problem


def test_every_route_refuses_an_unknown_parameter(idle):
    paths = answer(idle.get("/openapi.json"))["paths"]
    assert len(paths) > 15
    for path, operations in paths.items():
        for method in operations:
            response = idle.request(method, re.sub(r"{\w+}", "x", path), params={"nonsense": 1})
            assert "'nonsense'" in problem(response, 422, "unknown_parameter")


@pytest.mark.parametrize(
    ("url", "nearest"),
    [
        ("/v1/jobs/x/labels?min_conf=0.99", "min_confidence"),
        ("/v1/jobs/x/labels?keepGiven=true", "keep_given"),
        ("/v1/jobs/x/labels?label[]=cat", "label"),
        ("/v1/jobs?dataset_name=x", "dataset_id"),
    ],
)
def test_the_nearest_known_one_is_named(idle, url, nearest):
    assert f"`{nearest}`" in problem(idle.get(url), 422, "unknown_parameter")


def test_names_that_start_with_an_underscore_are_ignored(idle):
    assert "items" in answer(idle.get("/v1/jobs?_=1&_=2&_cache=x"))


def test_a_second_value_is_not_dropped(idle):
    problem(idle.get("/v1/jobs?status=failed&status=queued"), 422, "repeated_parameter")
    problem(idle.get("/v1/jobs/x/labels?label=a&label=b"), 404, "job_not_found")


@pytest.mark.parametrize("rows", ["labels", "expanded", "suspects", "suggestions"])
def test_the_first_clients_downloads_are_still_taken(idle, rows):
    problem(idle.get(f"/v1/jobs/x/{rows}?format=csv&probabilities=false"), 404, "job_not_found")
