"""Nodes laid out in the plane by t-SNE, to see how well features or answers set classes apart."""

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from graphlabel.core.arrays import Floats, Ints, Matrix, to_dense
from graphlabel.core.data.dataset import Dataset, View
from graphlabel.core.features.joining import joined_points
from graphlabel.core.features.normalization import is_measured, normalize, unit_rows
from graphlabel.core.results.result import Embedding

MOST_NODES = 3000

_DIMENSIONS = 50
_WALK_STEPS = 3
_LEAST_PROBABILITY = 1e-6


def embed(dataset: Dataset, probabilities: Floats | None, seed: int) -> Embedding:
    """Lay nodes out in the plane by t-SNE.

    Parameters
    ----------
    dataset : Dataset
        The nodes to lay out. Of more than 3,000, a sample is taken.
    probabilities : array of shape [nodes, classes] or None
        A stage's answers. With None the features are laid out, or without those the edges.
    seed : int
        The sample depends on the seed alone, so layouts with one seed can be compared.

    Returns
    -------
    Embedding
        The rows that were laid out, in `nodes`, and their coordinates in `points`.

    Examples
    --------
    >>> from graphlabel import core
    >>> dataset = core.from_arrays(edges=[[0, 1], [2, 3]], labels={0: "cat", 2: "dog"})
    >>> result = core.label(dataset, {"method": "label_propagation"})
    >>> core.embed(dataset, result.probabilities, seed=0).points.shape
    (4, 2)
    """
    random = np.random.default_rng(seed)
    nodes = np.sort(random.choice(dataset.nodes, min(dataset.nodes, MOST_NODES), replace=False))
    if probabilities is not None:
        points: Matrix = _logits(probabilities[nodes])
    elif dataset.views:
        points = joined_points([_sampled(view, nodes) for view in dataset.views.values()]).values
    else:
        points = _neighborhoods(dataset, nodes, random)
    return Embedding(nodes, _lay_out(points, random))


def _logits(probabilities: Floats) -> Floats:
    """Probabilities themselves would crowd every confident node into one corner for each class."""
    logs = np.log(probabilities + _LEAST_PROBABILITY)
    centered: Floats = logs - logs.mean(1, keepdims=True)
    return centered


def comparable(view: View) -> View:
    """Measurements are standardised. Counts become unit rows, so that length does not matter."""
    if len(view.missing) < view.values.shape[0] and is_measured(view.values):
        return View(normalize(view, "auto"), view.missing)
    return View(unit_rows(view.values), view.missing)


def _sampled(view: View, nodes: Ints) -> View:
    return comparable(View(view.values[nodes], np.flatnonzero(np.isin(nodes, view.missing))))


def _neighborhoods(dataset: Dataset, nodes: Ints, random: np.random.Generator) -> Matrix:
    """A random projection of where a short walk from each node ends.

    Rows of the adjacency itself would not do: a sample of a large graph shares few neighbours.
    """
    links = sum(dataset.relations.values(), sparse.eye_array(dataset.nodes, dtype=np.float32))
    step = unit_rows(sparse.csr_array(links), order=1)
    sketch: Floats = random.standard_normal((dataset.nodes, _DIMENSIONS), np.float32)
    for _ in range(_WALK_STEPS):
        sketch = step @ sketch
    return unit_rows(sketch[nodes])


def _lay_out(points: Matrix, random: np.random.Generator) -> Floats:
    # scikit-learn takes a second to import, and most processes never draw a layout.
    from sklearn.manifold import TSNE
    from sklearn.utils.extmath import randomized_svd

    count, seed = points.shape[0], int(random.integers(2**32))
    if count < 3:
        return np.eye(count, 2, dtype=np.float32)
    if not isinstance(points, np.ndarray):
        points = points[:, np.unique(points.indices)]
    if points.shape[1] > _DIMENSIONS:
        left, lengths, _ = randomized_svd(points, _DIMENSIONS, random_state=seed)
        points = left * lengths
    # t-SNE starts from two principal components, which equal rows or a lone column do not have.
    padded = np.pad(to_dense(points), [(0, 0), (0, 2)])
    distinct = padded + random.normal(0, 1e-4 * (padded.std() or 1), padded.shape)
    layout = TSNE(perplexity=min(30, max(1, (count - 1) / 3)), max_iter=500, random_state=seed)
    # One thread gives the same layout on every machine size, and leaves the other cores to jobs.
    with threadpool_limits(1):
        placed: Floats = layout.fit_transform(distinct)
    return placed
