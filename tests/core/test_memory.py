"""The estimate's accuracy is shown by benchmarks/training/memory_estimate.py."""

import pytest

from graphlabel.core.admission.memory import estimate_memory
from graphlabel.core.data.dataset import DatasetShape, ViewShape
from graphlabel.core.specs.methods import parse_spec

GIB = 2**30
METHODS = ["auto", "supervised", "rank_aggregation", "co_gcn", "gcn_fusion", "label_propagation"]


def estimate(spec, nodes=1_000_000, edges=10_000_000, dimensions=64, classes=10, texts=0):
    nonzeros = nodes * dimensions
    view = ViewShape(name="features", dimensions=dimensions, nonzeros=nonzeros, text_columns=texts)
    shape = DatasetShape(
        nodes=nodes,
        edges=edges,
        relations=int(edges > 0),
        views=(view,) if dimensions else (),
        train_classes=classes,
        train=nodes // 100,
        val=0,
        test=0,
    )
    return estimate_memory(shape, parse_spec(spec))


@pytest.mark.parametrize("method", METHODS)
def test_a_small_job_fits_anywhere_and_each_size_counts(method):
    spec = {"method": method}
    assert estimate(spec, nodes=34, edges=78, dimensions=0, classes=2) < GIB
    for larger in ({"edges": 10**8}, {"dimensions": 640}, {"classes": 500}, {"nodes": 10**7}):
        assert estimate(spec, **larger) > estimate(spec), larger


def test_one_run_of_sgc_on_a_million_nodes_is_admitted_in_six_gibibytes():
    assert estimate({"method": "rank_self_training", "model": "sgc", "runs": 1}) < 6 * GIB


def test_an_embedding_for_each_of_a_million_nodes_is_counted():
    spec = {"method": "supervised", "runs": 100}
    assert estimate(spec, dimensions=0) > 100 * 1_000_000 * 64 * 4


def test_a_text_encoder_and_its_vectors_are_counted():
    counting_words = estimate({"text_encoder": "none"}, texts=2)
    assert estimate({}, texts=2) - counting_words > 2 * 1_000_000 * 384 * 4
