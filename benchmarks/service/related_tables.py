"""A generated shop's tables from upload to downloaded labels, after a shop a tenth its size.

For each customer there are five related rows. Every customer names one country, which makes a hub
of them all. No key is declared. Memory is the peak of all the service's processes together.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.service.harness import running_service, working_folder
from benchmarks.service.million_nodes import compared, label_over_http
from tests.support.labelling import QUICK, post_karate, submit, wait_for_job

CLASSES, LABELED_SHARE, FEWEST_LABELS = 5, 0.005, 50
WORDS = np.array([f"word{number}" for number in range(100 * CLASSES)])


def shop(customers):
    """Each table's columns, and each customer's class, which its products and words follow."""
    random = np.random.default_rng(0)
    truth, products = random.integers(CLASSES, size=customers), customers // 10 // CLASSES * CLASSES
    buyers = random.integers(customers, size=4 * customers)
    writers = random.integers(customers, size=customers - products - 1)

    def mostly_of(classes, count, share):
        drawn = random.integers(count, size=classes.shape)
        return np.where(
            random.random(classes.shape) < share, drawn - drawn % CLASSES + classes, drawn
        )

    words = WORDS[mostly_of(np.repeat(truth[writers, None], 6, 1), len(WORDS), 0.3)]
    labeled_share = max(LABELED_SHARE, FEWEST_LABELS / customers)
    labels = np.where(
        random.random(customers) < labeled_share, np.char.add("c", truth.astype(str)), ""
    )
    return {
        "customer": {
            "id": np.arange(customers),
            "age": random.integers(18, 90, customers),
            "score": random.normal(0.2 * truth).round(3),
            "country_id": np.ones(customers, int),
            "label": labels,
        },
        "country": {"id": [1], "name": ["Utopia"]},
        "product": {
            "id": np.arange(products),
            "price": random.lognormal(3, size=products).round(2),
            "shelf": np.char.add("shelf ", random.integers(40, size=products).astype(str)),
        },
        "purchase": {
            "id": np.arange(len(buyers)),
            "customer_id": buyers,
            "product_id": mostly_of(truth[buyers], products, 0.6),
            "amount": random.lognormal(0.2 * truth[buyers]).round(2),
            "day": np.datetime64("2024-01-01") + random.integers(700, size=len(buyers)),
        },
        "review": {
            "id": np.arange(len(writers)),
            "customer_id": writers,
            "body": [" ".join(each) for each in words.tolist()],
        },
    }, truth


def measure(customers, options, folder):
    """On a new service, once its worker is warm."""
    folder.mkdir(parents=True)
    (tables, truth), downloaded = shop(customers), folder / "downloaded.csv"
    for name, columns in tables.items():
        csv.write_csv(pa.table(columns), folder / f"{name}.csv")
    files = {"tables": [folder / f"{name}.csv" for name in tables]}
    form = {"options": json.dumps({"label_column": "label"})}
    with running_service(folder, options.mode) as (_, api):
        wait_for_job(api, submit(api, post_karate(api), QUICK))
        figures = label_over_http(api, files, options.spec, downloaded, form)
    found = csv.read_csv(downloaded).sort_by("node_id")["label"].to_numpy()
    is_right = found == np.char.add("c", truth.astype(str))
    accuracy = 100 * is_right[tables["customer"]["label"] == ""].mean()
    return figures | {"accuracy, % of unlabelled rows": accuracy}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the target table")
    parser.add_argument("--mode", choices=["embedded", "celery"], default="celery")
    parser.add_argument("--spec", type=json.loads, default={"effort": "fast"})
    parser.add_argument("--keep", type=Path, help="a new folder for the files and the results")
    options = parser.parse_args()
    sizes = options.rows // 10, options.rows
    with working_folder(options.keep) as folder:
        small, large = (measure(rows, options, folder / str(rows)) for rows in sizes)
    print(compared(small, large, [f"{rows:,} rows" for rows in sizes]))


if __name__ == "__main__":
    main()
