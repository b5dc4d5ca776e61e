"""Rows and edges that are added to a stored graph.

An upload is read against the graph's `Outline` into an `Addition`, which holds parsed values and no
features. So it suits any later vocabulary. `growing` turns additions into a patch of the graph,
and `arrivals` into new nodes for a trained model.
"""
