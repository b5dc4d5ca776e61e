"""Co-GCN's network against the paper's equations, written out with dense matrices."""

import numpy as np
import pytest
import torch
from scipy import sparse

from graphlabel.core.data.labels import UNLABELED
from graphlabel.core.engine.dropout import NO_DROPOUT
from graphlabel.core.engine.networks.co_gcn import LOGITS, CoGCNNetwork, Mixture
from graphlabel.core.engine.training.blocks import train
from graphlabel.core.engine.training.objectives import CrossEntropy
from graphlabel.core.engine.training.recipe import Recipe, Validation
from graphlabel.core.specs.view_networks import ViewModel

NODES, CLASSES, HIDDEN = 80, 3, 8
TRAIN, VAL = np.arange(3, 9), np.arange(20, 23)
TRUTH = np.arange(NODES) % CLASSES
# The first is propagated before its product with W₀, and the others after.
FEATURES = {"narrow": (5, 1.0), "wide": (20, 1.0), "sparse": (60, 0.08)}


def targets(nodes):
    return np.where(np.isin(np.arange(NODES), nodes), TRUTH, UNLABELED)


class Problem:
    def __init__(self, ops, kind, graphs=3, **model):
        random = np.random.default_rng(0)

        def matrix(columns, density):
            return sparse.random_array((NODES, columns), density=density, rng=random).toarray()

        uppers = [np.triu(matrix(NODES, 0.015), 1) for _ in range(graphs)]
        adjacencies = [upper + upper.T for upper in uppers]
        looped = torch.tensor(np.array(adjacencies) + np.eye(NODES))
        scales = looped.sum(2) ** -0.5
        self.laplacians = scales[:, :, None] * looped * scales[:, None]
        self.features = torch.tensor(matrix(*FEATURES[kind]))
        stored = [sparse.csr_array(each, dtype=np.float32) for each in adjacencies]
        self.network = CoGCNNetwork(
            ViewModel(hidden=HIDDEN, dropout=0, **model).for_view(0, validated=False),
            self.features.float().numpy(),
            Mixture(stored, np.r_[TRAIN, VAL], ops),
            CLASSES,
        )

    def layers(self, weights, shares):
        """Each layer's H W, and its M of Equation 7."""
        first, second = torch.einsum("kw,wij->kij", shares, self.laplacians)
        projected = self.features @ weights["hidden"]
        hidden = first @ projected + weights["hidden_bias"]
        output = hidden.relu() @ weights["output"]
        return (projected, output), (hidden, second @ output + weights["output_bias"])

    def logits(self, weights):
        return self.layers(weights, weights[LOGITS].softmax(1))[1][1]


def loss_of(logits, nodes=TRAIN):
    return torch.nn.functional.cross_entropy(logits[nodes], torch.tensor(TRUTH[nodes]))


def as_leaves(weights):
    return {
        name: torch.tensor(values).double().requires_grad_() for name, values in weights.items()
    }


@pytest.mark.parametrize("kind", FEATURES)
def test_the_gradient_of_pi_is_that_of_equations_9_and_10(ops, kind):
    problem, random = Problem(ops, kind), np.random.default_rng(1)
    start = problem.network.initial_weights(random)
    start[LOGITS] = random.standard_normal((2, 3), np.float32)

    plain = as_leaves(start)
    shares = plain[LOGITS].softmax(1)
    projections, outputs = problem.layers(plain, shares)
    slopes = torch.autograd.grad(loss_of(outputs[1]), outputs)
    by_pi = torch.tensor(
        [
            [torch.trace(slope.T @ (each @ projection)).item() for each in problem.laplacians]
            for slope, projection in zip(slopes, projections, strict=True)
        ]
    )
    through_softmax = shares * (by_pi - (shares * by_pi).sum(1, keepdim=True))

    weights = {name: ops.tensor(values[None]) for name, values in start.items()}
    weights[LOGITS].requires_grad_()
    loss = CrossEntropy(targets(TRAIN), ops).for_runs(np.arange(1))
    loss(problem.network.forward_for(TRAIN)(weights, NO_DROPOUT)).sum().backward()
    assert through_softmax.abs().min() > 1e-5
    np.testing.assert_allclose(weights[LOGITS].grad[0].cpu(), through_softmax.detach(), atol=1e-6)


@pytest.mark.parametrize("kind", FEATURES)
@pytest.mark.parametrize(("graphs", "runs"), [(3, 1), (3, 2), (1, 2)])
def test_training_follows_algorithm_1(ops, kind, graphs, runs):
    problem = Problem(ops, kind, graphs, epochs=6, learning_rate=0.02, weight_decay=0.01)
    starts = [problem.network.initial_weights(np.random.default_rng(run)) for run in range(runs)]
    waiting = iter(starts)
    problem.network.initial_weights = lambda _: next(waiting)
    validation = Validation(CrossEntropy(targets(VAL), ops), lambda _: None)
    recipe = Recipe(problem.network, CrossEntropy(targets(TRAIN), ops), validation, runs, (5,))
    (trained,) = train([recipe], threads=1)

    last = runs - 1
    weights = as_leaves(starts[last])
    others = [values for name, values in weights.items() if name != LOGITS]
    turns = (
        torch.optim.Adam(others, 0.02, weight_decay=0.01),
        torch.optim.Adam([weights[LOGITS]], 0.01),
    )
    history = []
    for _ in range(6):
        for optimizer in turns:
            optimizer.zero_grad()
            loss_of(problem.logits(weights)).backward()
            optimizer.step()
        history.append(problem.logits(weights).detach())
    val_losses = [loss_of(logits, VAL) for logits in history]
    np.testing.assert_allclose(trained.val_scores[last], val_losses, atol=1e-4)
    best = history[np.argmin(val_losses)].log_softmax(1)
    np.testing.assert_allclose(trained.log_probabilities[last], best, atol=1e-4)
