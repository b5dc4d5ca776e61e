"""The estimate's accuracy is shown by benchmarks/training/memory_estimate.py."""

import pytest

from graphlabel.core import InvalidInputError
from graphlabel.core.admission.checks import check_memory
from graphlabel.core.admission.memory import estimate_device_memory, estimate_memory
from graphlabel.core.data.dataset import DatasetShape, ViewShape
from graphlabel.core.specs.methods import parse_spec

GIB = 2**30
METHODS = ["auto", "supervised", "rank_aggregation", "co_gcn", "gcn_fusion", "label_propagation"]


def shape_of(nodes=1_000_000, edges=10_000_000, dimensions=64, classes=10, texts=0):
    nonzeros = nodes * dimensions
    view = ViewShape(name="features", dimensions=dimensions, nonzeros=nonzeros, text_columns=texts)
    return DatasetShape(
        nodes=nodes,
        edges=edges,
        relations=int(edges > 0),
        views=(view,) if dimensions else (),
        train_classes=classes,
        train=nodes // 100,
        val=0,
        test=0,
    )


def estimate(spec, **sizes):
    return estimate_memory(shape_of(**sizes), parse_spec(spec))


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


@pytest.mark.parametrize("model", ["appnp", "gat"])
def test_a_gpu_jobs_activations_count_against_the_card_and_not_the_host(model):
    def growth(estimator, **options):
        narrow, wide = (
            parse_spec({"method": "supervised", "model": {"name": model, "hidden": hidden}})
            for hidden in (16, 1024)
        )
        return estimator(shape_of(), wide, **options) - estimator(shape_of(), narrow, **options)

    assert growth(estimate_memory, on_gpu=True) < GIB / 4
    assert growth(estimate_device_memory) > growth(estimate_memory) > 4 * GIB


@pytest.mark.parametrize("method", METHODS)
def test_a_small_job_fits_any_card_and_a_larger_one_needs_more(method):
    spec = parse_spec({"method": method})
    small, large = (estimate_device_memory(shape_of(n, 10 * n), spec) for n in (1000, 10**7))
    assert small < 2 * GIB < 8 * GIB < large


def test_a_host_too_small_to_train_a_job_admits_it_for_its_gpu():
    spec = parse_spec({"method": "supervised", "model": "gat", "runs": 1})
    check_memory(shape_of(), spec, 8 * GIB, on_gpu=True)
    with pytest.raises(InvalidInputError, match="a worker has 8"):
        check_memory(shape_of(), spec, 8 * GIB)
