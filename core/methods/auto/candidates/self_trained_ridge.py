"""Ridge, refitted to its own sharpened answers, which moves boundaries out of clusters."""

import numpy as np

from graphlabel.core.arrays import Floats, Ints, Matrix
from graphlabel.core.features.products import product
from graphlabel.core.methods.auto.candidates.ridge import SmoothedRidge
from graphlabel.core.methods.auto.learners.ridge import Examples, Linear, ridge, solver
from graphlabel.core.methods.auto.scores import softmax, standardize
from graphlabel.core.offloading import ELEMENTWISE, offloadable

_MOST_CLASSES_IF_FAST = 200
_ROUNDS = 10
# More rows than this would cost time and memory, and leave the boundaries where they are.
MOST_SELF_TRAINED_ROWS = 1_000_000
_TEMPERATURE = 0.5
# The share of each round's answers that the supervised model keeps, so that they cannot drift.
_ANCHOR = 0.3
# What the given labels weigh together, beside all pseudo-labels together.
_GIVEN_WEIGHT = 0.3


class SelfTrainedRidge(SmoothedRidge):
    name = "ridge_self_trained"
    self_trained = True
    cost = 2

    @property
    def usual_prior(self) -> float:
        return 3.5 if self.job.shape.edges else 1.5

    @property
    def applies(self) -> bool:
        """With hundreds of classes it has next to no say, and would take half of a fast job."""
        return (
            self.job.spec.effort != "fast" or self.job.shape.train_classes <= _MOST_CLASSES_IF_FAST
        )

    def solve(self, examples: Examples, values: Matrix) -> Linear:
        classes = len(examples.mean_target)
        values, given = _sampled(values, (examples.nodes, examples.one_hot[-len(examples.nodes) :]))
        given_weight = _GIVEN_WEIGHT * len(values) / len(examples.nodes)
        scatter = product(values.T, values) + given_weight * examples.scatter()
        solve = solver(scatter, 0.1 * np.trace(scatter) / classes)
        covariance = given_weight * examples.covariance()
        model = ridge(examples)
        first = standardize(model(values))
        for _ in range(_ROUNDS):
            latest = model.weights, model.bias
            products = _soft_label_products(values, latest, first, given, _ANCHOR, _TEMPERATURE)
            model = examples.through_mean(solve(products + covariance))
        return model


def _sampled(values: Floats, given: tuple[Ints, Floats]) -> tuple[Floats, tuple[Ints, Floats]]:
    """Some rows at random, and those of the `given` labels that fall among them."""
    if len(values) <= MOST_SELF_TRAINED_ROWS:
        return values, given
    is_kept = np.random.default_rng(0).random(len(values)) < MOST_SELF_TRAINED_ROWS / len(values)
    (nodes, one_hot), are_kept = given, is_kept[given[0]]
    rows = np.flatnonzero(is_kept)
    return values[rows], (rows.searchsorted(nodes[are_kept]), one_hot[are_kept])


def _work(values: Floats, model: object, first: Floats, *_: object) -> int:
    return int(2 * (values.shape[1] + ELEMENTWISE) * first.size)


@offloadable("soft_label_products", _work)
def _soft_label_products(
    values: Floats,
    model: tuple[Floats, Floats],
    first: Floats,
    given: tuple[Ints, Floats],
    anchor: float,
    temperature: float,
) -> Floats:
    """valuesᵀ @ the model's sharpened, centred answers. The `given` nodes keep their labels."""
    scores = (1 - anchor) * standardize(Linear(*model)(values)) + anchor * first
    soft_labels = softmax(scores / temperature)
    soft_labels[given[0]] = given[1]
    soft_labels -= soft_labels.mean(0, np.float64)
    return values.T @ soft_labels
