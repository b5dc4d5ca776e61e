import numpy as np
from scipy import sparse

from graphlabel.core.saved.records import JoiningRules
from graphlabel.core.saved.stand_ins import StandIns
from graphlabel.core.saved.surroundings import GrownGraph, nearby


def test_many_copies_of_a_node_read_no_more_of_the_graph_than_one():
    line = sparse.diags_array([np.ones(199)] * 2, offsets=[-1, 1], format="csr")
    rules = JoiningRules(most_old_nodes=10, more_for_each_new_node=5)

    def read(*originals):
        stand_ins, count = StandIns(np.array(originals)), len(originals)
        grown = GrownGraph(line, line[list(originals)], sparse.csr_array((count, count)), stand_ins)
        return nearby([grown], 100, rules).tolist()

    assert read(100) == read(100, 100, 100) == list(range(93, 108))
    assert len(read(50, 150)) == 20
