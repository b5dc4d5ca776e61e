"""Format 1 stored no scalers, so they are fitted on loading, by the rule of that release."""

import numpy as np

from graphlabel.core.arrays import Matrix, density
from graphlabel.core.data.dataset import View
from graphlabel.core.features.normalization import Scaler
from graphlabel.core.specs.methods import Normalize


def scaler_for(view: View, mode: Normalize) -> Scaler:
    return Scaler.fit(view, mode, should_standardize=_was_standardized)


def _was_standardized(values: Matrix) -> bool:
    """A copy of `is_measured` on purpose: that one may be tuned, and this one may not."""
    stored = values if isinstance(values, np.ndarray) else values.data
    return density(values) >= 0.5 and not np.isin(stored, (0, 1)).all()
