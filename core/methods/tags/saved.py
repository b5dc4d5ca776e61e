"""A stored model of tags. The job itself answers through it, as `predict` later does."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, SerializeAsAny

from graphlabel.core.arrays import Floats, Ints
from graphlabel.core.methods.auto.ensemble import SavedInputs, VicinityFinder
from graphlabel.core.methods.auto.inputs.structure import Structure
from graphlabel.core.methods.tags.candidate import SavedScorer, Scorer
from graphlabel.core.methods.tags.candidates import REGISTRY
from graphlabel.core.methods.tags.inputs import TagInputs
from graphlabel.core.methods.tags.stems import Stems
from graphlabel.core.methods.tags.weighing.lists import ListRule
from graphlabel.core.methods.tags.weighing.stacking import Support, TagStack
from graphlabel.core.saved.arrivals import Arrivals, TrainingData
from graphlabel.core.saved.model import Answerer, read_kind
from graphlabel.core.saved.records import Array, Record

_PAIRS_AT_ONCE = 1_000_000
_MOST_NODES_AT_ONCE = 10_000


def in_blocks(nodes: int, tags: int) -> list[Ints]:
    """Every step makes arrays of [nodes, tags], so a large job goes a few nodes at a time."""
    size = min(_MOST_NODES_AT_ONCE, 1 + _PAIRS_AT_ONCE // tags)
    return np.split(np.arange(nodes), range(size, nodes, size))


def _read_scorer(stored: Any) -> Any:
    if isinstance(stored, SavedScorer):
        return stored
    return read_kind(stored, [candidate.saved_form for candidate in REGISTRY])


class TagModel(Record):
    scorers: Sequence[Annotated[SerializeAsAny[SavedScorer], BeforeValidator(_read_scorer)]]
    stack: TagStack
    odds: Array
    rarity: Array
    only_described: Array
    """The tags that no label has. Nothing that was learned from labels holds for them."""
    by_description: TagStack

    def probabilities(
        self,
        scorers: Sequence[Scorer],
        nodes: int,
        progress: Callable[[float], None] = lambda _: None,
    ) -> Floats:
        """For the first `nodes` rows of the inputs that its own scorers were put on."""
        probabilities = np.empty((nodes, len(self.odds)), np.float32)
        for number, block in enumerate(blocks := in_blocks(*probabilities.shape)):
            scores = [scorer(block) for scorer in scorers]
            chances = self.stack.probabilities(scores, Support(self.odds, self.rarity))
            probabilities[block] = self.with_described(chances, scores)
            progress((number + 1) / len(blocks))
        return probabilities

    def with_described(self, probabilities: Floats, scores: Sequence[Floats]) -> Floats:
        """Fills in the tags that are only described."""
        if len(described := self.only_described):
            unproven = self.by_description.probabilities(scores, Support(self.odds, self.rarity))
            probabilities[:, described] = unproven[:, described]
        return probabilities


class SavedTags(SavedInputs):
    kind: Literal["tags"] = "tags"
    model: TagModel
    rule: ListRule
    stems: Stems | None
    structure: Structure | None

    def restore(self, data: TrainingData) -> Answerer:
        finder = VicinityFinder(self, data)

        def probabilities(new: Arrivals) -> Floats:
            inputs = TagInputs.around(finder.of(new), self.stems, self.structure)
            scorers = [saved.on(inputs) for saved in self.model.scorers]
            return self.model.probabilities(scorers, new.count)

        return probabilities
