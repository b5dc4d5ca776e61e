import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from graphlabel.ingest.content.cells import CodedCells, positions


@pytest.mark.parametrize("step", [1, 1000])
@pytest.mark.parametrize("odd", ["5", "007", "-1", "", "ann", "9999999999", None])
def test_many_numbered_ids_are_matched_as_any_text_is(step, odd):
    numbers = step * np.random.default_rng(0).integers(30_000, size=(2, 20_000))
    cells, values = (pa.array([*map(str, each), odd], pa.string()) for each in numbers)
    expected = pc.index_in(cells, value_set=values, skip_nulls=True).fill_null(-1)
    assert positions(cells, values).tolist() == expected.to_pylist()
    assert not len(positions(cells[:0], values))
    coded = CodedCells.of(pa.chunked_array([cells[:10], cells[10:]]))
    assert coded.distinct.equals(pc.unique(cells.fill_null("")))
    assert coded.cells().equals(cells.fill_null(""))
