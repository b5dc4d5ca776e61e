"""The jobs to record, by name: a dataset's name and a spec."""


def _network(name):
    return {"name": name, "epochs": 20, "learning_rate": 0.05} | (
        {} if name == "sgc" else {"hidden": 4}
    )


def _self_training(network, **fields):
    return {"method": "rank_self_training", "model": _network(network), "runs": 2, **fields}


def _multi_view(method):
    return {"method": method, "model": _network("gcn"), "runs": 2, "neighbors": 4}


# Which candidates `auto` tries, and on which spaces, follows from the effort and the kind of data.
SUCCEEDING = {
    "auto_fast_karate": ("karate", {"effort": "fast"}),
    "auto_edges_only": ("weighted", {"effort": "balanced"}),
    "auto_features_only": ("dense", {"effort": "balanced", "neighbors": 4}),
    "auto_best_sparse": ("sparse_words", {"effort": "best", "seed": 3}),
    "auto_wide": ("wide", {"effort": "balanced"}),
    "auto_views": ("views", {"effort": "balanced", "neighbors": 4}),
    "auto_views_and_relations": ("json_body", {"effort": "balanced"}),
    "auto_table": ("table", {"effort": "fast", "target_precision": 0.7}),
    "auto_graph_file": ("graph_file", {"effort": "fast", "normalize": "none"}),
    "auto_corrected": ("corrected", {"effort": "fast"}),
    "auto_pseudo_labeled": ("pseudo_labeled", {"effort": "fast"}),
    "supervised": ("graph_file", {"method": "supervised", "model": _network("appnp"), "runs": 2}),
    "self_training_gcn": ("weighted", _self_training("gcn")),
    "self_training_sgc": ("sparse_words", _self_training("sgc", normalize="rows")),
    "self_training_appnp": ("table", _self_training("appnp", alpha=0.7)),
    "self_training_arma": ("dense", _self_training("arma", metric="cosine", sigma=0.8)),
    "self_training_gat": ("json_body", _self_training("gat")),
    "self_training_sage": ("sparse_words", _self_training("sage")),
    "rank_aggregation": (
        "sparse_words",
        {
            "method": "rank_aggregation",
            "models": [_network("gcn"), _network("sgc")],
            "final_model": _network("appnp"),
            "runs": 2,
        },
    ),
    "co_gcn_views": ("views", _multi_view("co_gcn")),
    "co_gcn_one_view": ("table", _multi_view("co_gcn")),
    "co_gcn_edges_only": ("weighted", _multi_view("co_gcn")),
    "gcn_fusion": ("json_body", _multi_view("gcn_fusion")),
    "gcn_combined": ("json_body", _multi_view("gcn_combined")),
    "label_propagation": ("weighted", {"method": "label_propagation"}),
    "label_propagation_built_graph": ("views", {"method": "label_propagation", "neighbors": 4}),
}

FAILING = ("overflowing", {"method": "supervised", "normalize": "none", "runs": 1})
ENDLESS = (
    "karate",
    {"method": "supervised", "model": {"name": "gcn", "epochs": 100_000, "window": 0}, "runs": 99},
)
QUEUED = ("table", {"effort": "fast"})

# Every analysis of these is computed, and every row is downloaded in every format.
FULLY_EXAMINED = ("auto_table", "self_training_gcn", "co_gcn_views")
