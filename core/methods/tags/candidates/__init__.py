"""The models that are weighed for tags."""

from graphlabel.core.methods.tags.candidate import TagCandidate
from graphlabel.core.methods.tags.candidates import ridge

# Stored models are read through this list, so a candidate that is retired stays, and never applies.
REGISTRY: list[type[TagCandidate]] = [
    ridge.OwnRidge,
    ridge.BlendedRidge,
    ridge.SmoothedRidge,
]
