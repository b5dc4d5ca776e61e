"""What an answer rests on: the stored model is asked again, with one thing taken away at a time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

import numpy as np
from scipy import sparse

from graphlabel.core.arrays import Floats, Ints, to_dense
from graphlabel.core.data.dataset import View
from graphlabel.core.data.explanation import Feature, FeatureRemover
from graphlabel.core.data.view_rows import rows_of

MOST_AT_ONCE, _FEWEST_AT_ONCE = 48, 12
# A text encoder reads each shortened copy of a text in full.
_CHARACTERS_AT_ONCE = 12_000
_MOST_NARROWING = 8
_LEAST_SHARE_OF_THE_HEAVIEST = 0.05
_NOTHING = np.empty(0, int)


@dataclass(frozen=True, eq=False)
class MatrixRow:
    """A node's row of a view whose columns have no names."""

    name: str
    row: View
    blank: Floats
    """What an entry becomes when it is removed: a measurement's mean, or else 0."""

    @cached_property
    def _places(self) -> Ints:
        differing = np.flatnonzero(to_dense(self.row.values)[0] != self.blank)
        return _NOTHING if len(self.row.missing) else differing

    @cached_property
    def features(self) -> list[Feature]:
        values = to_dense(self.row.values)[0]
        # By way of text, 0.1 does not become 0.10000000149.
        return [Feature(f"{self.name}[{at}]", float(str(values[at]))) for at in self._places]

    def without(self, removals: Sequence[Ints]) -> View:
        rows = rows_of(self.row, np.zeros(len(removals), int))
        values = to_dense(rows.values)
        for row, removed in zip(values, removals, strict=True):
            row[self._places[removed]] = self.blank[self._places[removed]]
        stored = values if isinstance(rows.values, np.ndarray) else sparse.csr_array(values)
        return replace(rows, values=stored)


def weigh_features(
    removers: Mapping[str, FeatureRemover], chances: Callable[[Mapping[str, View]], Floats]
) -> list[tuple[Feature, float]]:
    """The features without which the answer is less likely, and by how much, the heaviest first.

    `chances` gives the answer's probability for each row of some views. Features that are too many
    to try one by one are first removed in groups, and only the weightiest groups are looked into.
    """
    features = [feature for remover in removers.values() for feature in remover.features]
    if not features:
        return []
    starts = list(accumulate((len(each.features) for each in removers.values()), initial=0))

    def rows_without(removals: Sequence[Ints]) -> dict[str, View]:
        return {
            name: remover.without(
                [each[(each >= start) & (each < end)] - start for each in removals]
            )
            for (name, remover), start, end in zip(
                removers.items(), starts, starts[1:], strict=False
            )
        }

    def falls(groups: Sequence[Ints]) -> Floats:
        found = chances(rows_without([_NOTHING, *groups]))
        fallen: Floats = found[0] - found[1:]
        return fallen

    at_once, suspects = _rows_at_once(rows_without([_NOTHING])), np.arange(len(features))
    while len(suspects) > at_once:
        groups = np.array_split(suspects, at_once)
        ranked = np.concatenate(
            [groups[each] for each in np.argsort(-falls(groups), kind="stable")]
        )
        suspects = ranked[: max(at_once, len(suspects) // _MOST_NARROWING)]
    return heaviest([features[at] for at in suspects], falls(list(suspects[:, None])))


def heaviest(features: Sequence[Feature], weights: Floats) -> list[tuple[Feature, float]]:
    least = max(0, _LEAST_SHARE_OF_THE_HEAVIEST * weights.max())
    order = np.argsort(-weights, kind="stable")
    return [(features[at], float(weights[at])) for at in order if weights[at] > least]


def _rows_at_once(row: Mapping[str, View]) -> int:
    characters = sum(len(column.texts[0]) for view in row.values() for column in view.texts)
    return min(max(_CHARACTERS_AT_ONCE // (characters + 1), _FEWEST_AT_ONCE), MOST_AT_ONCE)
