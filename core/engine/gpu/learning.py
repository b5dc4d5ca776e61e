"""Torch forms of the steps that `auto`'s linear models repeat, each over many rows."""

import torch
from torch import Tensor

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.engine.gpu.transfers import Uploader


def softmax(upload: Uploader, scores: Floats) -> Tensor:
    return upload(scores).softmax(-1)


def standardize(upload: Uploader, scores: Floats) -> Tensor:
    return _standardized(upload(scores))


def logistic_loss(
    upload: Uploader, rows: Floats, one_hot: Floats, weights: Floats, slopes: Floats, bias: Floats
) -> tuple[float, Tensor]:
    values, truth, shares = map(upload.once, (rows, one_hot, weights))
    probabilities = torch.addmm(upload(bias), values, upload(slopes)).softmax(1)
    loss = -shares @ ((probabilities * truth).sum(1) + 1e-30).log()
    return float(loss), values.T @ ((probabilities - truth) * shares[:, None])


def soft_label_products(
    upload: Uploader,
    values: Floats,
    model: tuple[Floats, Floats],
    first: Floats,
    given: tuple[Ints, Floats],
    anchor: float,
    temperature: float,
) -> Tensor:
    rows, (weights, bias), (nodes, one_hot) = upload.once(values), model, given
    latest = _standardized(torch.addmm(upload(bias), rows, upload(weights)))
    soft_labels = (latest.lerp_(upload.once(first), anchor) / temperature).softmax(1)
    soft_labels[upload(nodes)] = upload(one_hot)
    return rows.T @ (soft_labels - soft_labels.mean(0, dtype=torch.float64).float())


def _standardized(scores: Tensor) -> Tensor:
    centered = scores - scores.mean(-1, keepdim=True)
    return centered / centered.square().mean(dtype=torch.float64).sqrt().clamp_min(1e-6)
