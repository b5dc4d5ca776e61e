import torch

from graphlabel.core.engine.ops import AdamStep


def test_adam_equals_torchs(ops):
    start, *gradients = torch.randn(6, 3, 37, generator=torch.Generator().manual_seed(0))
    expected, weights = start.clone(), start.clone().to(ops.device)
    optimizer = torch.optim.Adam([expected], lr=0.05, weight_decay=0.1)
    moments = torch.zeros_like(weights), torch.zeros_like(weights)
    for number, gradient in enumerate(gradients, 1):
        expected.grad = gradient
        optimizer.step()
        ops.adam(weights, gradient.to(ops.device), *moments, AdamStep.number(number, 0.05, 0.1))
    torch.testing.assert_close(weights.cpu(), expected)
