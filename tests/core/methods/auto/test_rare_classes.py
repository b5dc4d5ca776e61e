import json
import re

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from graphlabel.core import InvalidInputError, Predictor, from_arrays, label, new_nodes

FAST = {"effort": "fast"}
NODES, GIVEN = 8000, 2000
IS_FRAUD = np.arange(NODES) % 10 == 0
COLUMNS = np.random.default_rng(0).standard_normal((NODES, 3)) + np.outer(IS_FRAUD, [1.3, 0, 0])
DATASET = from_arrays(
    features=COLUMNS, labels=dict(enumerate(np.where(IS_FRAUD, "fraud", "honest")[:GIVEN]))
)


@pytest.fixture(scope="module")
def plain():
    return label(DATASET, FAST)


def found(result):
    return (np.array(result.labels) == "fraud")[GIVEN:][IS_FRAUD[GIVEN:]].mean()


def test_the_baseline_and_the_ranking_are_near_the_truth(plain):
    truth, chances = IS_FRAUD[GIVEN:], plain.probabilities[GIVEN:, 0]
    assert plain.metrics.baseline == pytest.approx(0.9, abs=0.03)
    fraud, honest = plain.metrics.ranking
    assert (fraud.label, honest.label) == ("fraud", "honest")
    assert fraud.average_precision == pytest.approx(
        average_precision_score(truth, chances), abs=0.1
    )
    for point in fraud.curve:
        accepted = chances >= point.threshold
        assert point.count == accepted.sum()
        assert point.recall == pytest.approx(accepted[truth].mean(), abs=0.1)
        if point.count > 200:
            assert point.precision == pytest.approx(truth[accepted].mean(), abs=0.1)
    assert (fraud.curve[-1].count, fraud.curve[-1].recall) == (len(truth), 1)


def test_a_class_that_is_mostly_missed_is_named_with_a_cost_that_finds_it(plain):
    (warning,) = (each for each in plain.warnings if each.code == "rare_class")
    assert found(plain) < 0.5
    assert "'fraud'" in warning.detail
    advice = json.loads(re.search(r"`class_costs` to (\{.*\})", warning.detail)[1])

    costly = label(DATASET, FAST | {"class_costs": advice})
    assert found(costly) > 0.6
    assert "rare_class" not in {each.code for each in costly.warnings}
    assert (costly.probabilities == plain.probabilities).all()
    assert costly.confidence == pytest.approx(
        costly.probabilities[np.arange(NODES), costly.targets]
    )
    accuracy = ((costly.targets == 0) == IS_FRAUD)[GIVEN:].mean()
    assert costly.metrics.estimate.accuracy == pytest.approx(accuracy, abs=0.04)
    again = Predictor(DATASET, costly.model).predict(new_nodes(DATASET, features=COLUMNS[-300:]))
    assert (again.targets == costly.targets[-300:]).mean() > 0.95


def test_a_small_class_that_is_easy_to_find_needs_no_warning():
    labels = dict(enumerate(IS_FRAUD[:200]))
    features = COLUMNS[:600] + np.outer(IS_FRAUD[:600], [6, 0, 0])
    assert label(from_arrays(features=features, labels=labels), FAST).warnings == ()


@pytest.mark.parametrize(
    ("costs", "cause"), [({"Fraud": 3}, "'Fraud', which is not a class"), ({"fraud": 0}, "than 0")]
)
def test_a_bad_cost_is_refused(costs, cause):
    with pytest.raises(InvalidInputError, match=cause):
        label(DATASET, FAST | {"class_costs": costs})


def test_nodes_that_nothing_describes_do_not_top_a_rare_classs_ranking():
    features = np.r_[COLUMNS[:300], np.zeros((5, 3))]
    edges = np.arange(300).reshape(-1, 2)
    dataset = from_arrays(features=features, edges=edges, labels=dict(enumerate(IS_FRAUD[:200])))
    result = label(dataset, FAST)
    new = Predictor(dataset, result.model).predict(new_nodes(dataset, features=features[-1:]))
    chances = np.r_[result.probabilities[300:], new.probabilities][:, result.classes.index("true")]
    assert chances == pytest.approx(0.1, abs=0.05)
