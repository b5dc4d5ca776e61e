"""Label 1,797 handwritten digits from three labels each, with three views and no graph."""

import numpy as np
from sklearn.datasets import load_digits

from graphlabel.core import from_arrays, label

digits = load_digits()
images = digits.images
views = {
    "top": images[:, :4].reshape(len(images), -1),
    "bottom": images[:, 4:].reshape(len(images), -1),
    "ink": np.hstack([images.sum(1), images.sum(2)]),
}
# The set opens with three of each digit. The other labels only score the answers.
splits = ["train"] * 30 + ["test"] * (len(images) - 30)
dataset = from_arrays(features=views, labels=digits.target, splits=splits)

for method in ("gcn_fusion", "gcn_combined", "co_gcn"):
    metrics = label(dataset, {"method": method}).metrics
    scores = [row for row in metrics.stages if (row.stage, row.split) == ("first", "test")]
    print(", ".join(f"{row.model} {row.accuracy:.1%}" for row in scores))

print("\nThe weights that Co-GCN gave each view's graph:")
for layer in metrics.laplacians.weights:
    shares = ", ".join(f"{graph} {share:.2f}" for graph, share in layer.kept.items())
    print(f"  {layer.view:6} layer {layer.layer}: {shares}")
