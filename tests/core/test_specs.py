import pytest

from graphlabel.core import InvalidInputError
from graphlabel.core.specs.methods import parse_spec


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"runs": 3}, "spec.runs: The method 'auto' has no such field. It takes seed, alpha,"),
        ({"sigma": -1}, "spec.sigma: Input should be greater than 0"),
        (
            {"method": "supervised", "model": {"name": "gcn", "learning_rate": -1}},
            "spec.model.learning_rate: Input should be greater than 0",
        ),
        (
            {"method": "rank_aggregation", "models": ["gcn", {"name": "sgc", "hops": -1}]},
            "spec.models.1.hops: Input should be greater than or equal to 0",
        ),
    ],
)
def test_a_fault_is_named_by_the_path_that_was_sent(spec, message):
    with pytest.raises(InvalidInputError) as raised:
        parse_spec(spec)
    assert raised.value.code == "invalid_spec"
    assert raised.value.detail.startswith(message)
