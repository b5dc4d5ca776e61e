"""A table in which one row in ten is fraud, and its one column barely shows which."""

import numpy as np

ROWS, GIVEN = 400, 200


def payments_body():
    is_fraud = np.arange(ROWS) % 10 == 0
    amounts = np.random.default_rng(0).standard_normal(ROWS) + is_fraud
    labels = np.where(is_fraud, "fraud", "honest")[:GIVEN].tolist() + [None] * (ROWS - GIVEN)
    rows = enumerate(zip(amounts.tolist(), labels, strict=True))
    return {
        "nodes": [
            {"id": f"p{row}", "label": label, "features": [amount]} for row, (amount, label) in rows
        ]
    }
