"""Ridge regression onto the tags, in each of the spaces."""

from graphlabel.core.methods.auto.inputs.spaces import Space
from graphlabel.core.methods.tags.candidate import TagBench, TagCandidate, TagFit
from graphlabel.core.methods.tags.candidates.linear import SavedLinear
from graphlabel.core.methods.tags.learners.ridge import ridge

LARGEST_SYSTEM = 2000


class OwnRidge(TagCandidate):
    name = "ridge"
    saved_form = SavedLinear

    @property
    def space(self) -> Space:
        """A node's own features, or their compact form if the system would be too large."""
        shape = self.job.shape
        columns = sum(view.dimensions for view in shape.views)
        return "features" if min(columns, shape.train) <= LARGEST_SYSTEM else "compact"

    @property
    def uses_graph(self) -> bool:
        """Without features, positions in the graph stand in for them."""
        return not self.job.shape.views

    def fit(self, bench: TagBench) -> TagFit:
        values = bench.inputs[self.space]
        model, held_out = ridge(lambda nodes: values[nodes], bench.folds)
        return TagFit(SavedLinear(space=self.space, **vars(model)), held_out)


class BlendedRidge(OwnRidge):
    name = "ridge_blended"
    space: Space = "blended"
    uses_graph = True


class SmoothedRidge(BlendedRidge):
    name = "ridge_smoothed"
    space: Space = "smoothed"
