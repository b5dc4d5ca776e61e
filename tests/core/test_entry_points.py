import subprocess
import sys

import pytest

from graphlabel.core import InvalidInputError, from_arrays, label
from tests.support.graphs import planted_dataset
from tests.support.requirements import ROOT

JOBS_AFTER_WARM_UP = """
from numba.core.event import install_recorder
from graphlabel.core import label, warm_up
from tests.support.graphs import planted_dataset

warm_up("cpu")
brief = [{"name": name, "epochs": 2} for name in ("gcn", "sgc", "arma", "appnp")]
aggregation = {"method": "rank_aggregation", "models": brief, "final_model": brief[3]}
specs = [aggregation | {"runs": runs} for runs in (1, 5, 20)]
specs += [{"method": "co_gcn", "model": {"epochs": 2}}, None]
with install_recorder("numba:compiler_lock") as compiling:
    for dense in (False, True):
        for spec in specs:
            label(planted_dataset(dense=dense), spec, device="cpu")
            assert not compiling.buffer, spec
"""


def test_after_warm_up_a_job_with_default_sizes_compiles_nothing():
    subprocess.run([sys.executable, "-c", JOBS_AFTER_WARM_UP], cwd=ROOT, check=True)


@pytest.mark.parametrize("method", ["supervised", "rank_aggregation", "co_gcn"])
def test_nodes_that_nothing_reaches_are_warned_of(method):
    dataset = from_arrays(edges=[[0, 1], [2, 3], [4, 5]], labels={0: "a", 2: "b"})
    result = label(dataset, {"method": method, "runs": 1, "alpha": 1})
    (warning,) = result.warnings
    assert (warning.code, warning.detail[:14]) == ("unreached_nodes", "2 of the nodes")
    if method == "co_gcn":
        assert sorted(result.expansion.nodes) == [1, 3]


@pytest.mark.parametrize("name", ["gpu", "cuda:99"])
def test_an_absent_device_is_refused(name):
    with pytest.raises(InvalidInputError, match=f"no device '{name}'"):
        label(planted_dataset(), device=name)
