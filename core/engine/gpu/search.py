"""The torch form of the neighbour search. It compares every pair, and breaks ties as the host does.

Points are taken in groups. A query's nearest points all lie in its nearest groups, so one pass over
the distances finds each group's least, and only a few groups are ranked point by point.
"""

import numpy as np
import torch
from torch import Tensor

from graphlabel.core.arrays import Matrix, to_dense
from graphlabel.core.engine.gpu.shortage import in_smaller_parts
from graphlabel.core.engine.gpu.transfers import Uploader
from graphlabel.core.features.neighbors.exact import squared_norms, tie_breakers

_GROUP_BITS = 6
_GROUP = 2**_GROUP_BITS
_VALUES_IN_A_BLOCK = 2**28


def nearest_points(
    upload: Uploader, queries: Matrix | None, points: Matrix, count: int, threads: int
) -> Tensor:
    shuffled, salts = tie_breakers(queries, points)
    asking = points if queries is None else queries
    # The last group is filled up with copies of a point, at an infinite distance.
    padded = np.pad(shuffled, (0, -len(shuffled) % _GROUP))
    candidates, norms = upload(points[padded]), upload(squared_norms(points)[padded])
    norms[len(shuffled) :] = torch.inf
    own_norms, own_salts = upload(squared_norms(asking))[:, None], upload(salts)

    def search(block: slice) -> Tensor:
        doubled = -2 * upload(to_dense(asking[block]))
        if candidates.is_sparse_csr:
            scores = (candidates @ doubled.T.contiguous()).T.contiguous().add_(norms)
        else:
            scores = torch.addmm(norms, doubled, candidates.T)
        return _smallest(scores, own_norms[block], own_salts[block], count)

    def in_blocks(size: int) -> Tensor:
        return torch.cat([search(slice(row, row + size)) for row in range(0, len(salts), size)])

    # Ranking a point takes several 64-bit values.
    widest = max(*candidates.shape, 8 * count * _GROUP)
    size = min(len(salts), _VALUES_IN_A_BLOCK // widest)
    columns = in_smaller_parts(in_blocks, size, "neighbours were sought for fewer rows at once")
    return upload(padded)[columns]


def _smallest(scores: Tensor, own_norms: Tensor, salts: Tensor, count: int) -> Tensor:
    """The columns of each row's smallest scores. With `own_norms`, those are squared distances."""
    least = scores.view(len(scores), -1, _GROUP).amin(2)
    numbers = torch.arange(least.shape[1], device=scores.device)
    groups = _first(least + own_norms, numbers, salts >> _GROUP_BITS, min(count, len(numbers)))
    columns = (groups[:, :, None] * _GROUP + torch.arange(_GROUP, device=scores.device)).flatten(1)
    return _first(scores.gather(1, columns) + own_norms, columns, salts, count)


def _first(squares: Tensor, numbers: Tensor, salts: Tensor, count: int) -> Tensor:
    # Floats that are not negative sort as their bits do. `abs` is for -0, which does not.
    keys = (squares.clamp_min(0).abs().view(torch.int32).long() << 32) | (numbers ^ salts)
    return (keys.topk(count, largest=False).values & 0xFFFFFFFF) ^ salts
