"""The models that are weighed for tags."""

from graphlabel.core.methods.tags.candidate import TagCandidate
from graphlabel.core.methods.tags.candidates import linear, neighbors, profiles, related, words

# Stored models are read through this list, so a candidate that is retired stays, and never applies.
REGISTRY: list[type[TagCandidate]] = [
    linear.OwnRidge,
    linear.StemRidge,
    linear.BlendedRidge,
    linear.SmoothedRidge,
    linear.NeighborhoodRidge,
    linear.StructureRidge,
    linear.Logistic,
    words.Keywords,
    words.NameWords,
    words.NameMeaning,
    neighbors.NeighborTags,
    neighbors.PropagatedTags,
    profiles.ProfileRidge,
    profiles.KernelRidge,
    profiles.Forests,
    related.RelatedRidge,
]
