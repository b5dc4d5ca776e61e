"""Times the text encoder beside sentence-transformers' own `encode`, and compares models.

Accuracy is that of a logistic regression on the vectors alone, over five draws of the labels.
"""

import argparse
import csv
import time
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression

from benchmarks.data.public_data import DEFAULT_FOLDER
from benchmarks.reporting import table
from graphlabel.core.resources import usable_cores
from graphlabel.core.text.choice import DEFAULT_ENCODER
from graphlabel.core.text.encoder import TextEncoder
from graphlabel.core.text.model_files import find_model

CASES = ("banking77", "stackoverflow")
LABELS_A_CLASS = (3, 10)


def read_case(folder, most_rows):
    """The first rows of each class: their texts, and their classes."""

    def second_column_by_id(name):
        with (folder / name).open(newline="") as file:
            return dict(list(csv.reader(file))[1:])

    texts, truth = second_column_by_id("rows.csv"), second_column_by_id("truth.csv")
    classes = np.array([truth[row_id] for row_id in texts])
    rows_a_class = most_rows // len(set(classes))
    kept = np.sort(np.concatenate([rows[:rows_a_class] for rows in rows_by_class(classes)]))
    return np.array(list(texts.values()))[kept].tolist(), classes[kept]


def rows_by_class(classes):
    return [np.flatnonzero(classes == name) for name in np.unique(classes)]


def accuracy(vectors, classes, labels_a_class, seed):
    draw = np.random.default_rng(seed).permutation
    given = np.concatenate([draw(rows)[:labels_a_class] for rows in rows_by_class(classes)])
    others = np.setdiff1d(np.arange(len(classes)), given)
    model = LogisticRegression(C=30).fit(vectors[given], classes[given])
    return 100 * model.score(vectors[others], classes[others])


def timed(encode, texts, clock):
    """The vectors, and the texts a second."""
    encode(texts[:8])
    start = clock()
    vectors = encode(texts)
    return vectors, len(texts) / (clock() - start)


def compare_speed(name, cases, threads, clock):
    ours = TextEncoder.load(name, threads=threads)
    plain = SentenceTransformer(str(find_model(name).folder), device="cpu")
    for case, (texts, _) in cases.items():
        expected, plain_speed = timed(plain.encode, texts, clock)
        vectors, speed = timed(ours.encode, texts, clock)
        cosine = ((vectors * expected).sum(1) / np.linalg.norm(expected, axis=1)).min()
        _, singly = timed(lambda few: [ours.encode([each]) for each in few], texts[:50], clock)
        speeds = f"{plain_speed:.0f}", f"{speed:.0f}", f"{speed / plain_speed:.1f}"
        yield [case, len(texts), *speeds, f"{cosine:.5f}", f"{1000 / singly:.0f}"]


def describe_model(name, cases, threads, clock):
    encoder, speeds, scores = TextEncoder.load(name, threads=threads), [], []
    for texts, classes in cases.values():
        vectors, speed = timed(encoder.encode, texts, clock)
        speeds.append(speed)
        for labels in LABELS_A_CLASS:
            scores.append(np.mean([accuracy(vectors, classes, labels, seed) for seed in range(5)]))
    size = sum(path.stat().st_size for path in find_model(name).folder.glob("*.safetensors"))
    figures = (f"{score:.1f}" for score in [*scores, np.mean(scores)])
    return [name, f"{size / 1e6:.0f}", f"{np.mean(speeds):.0f}", *figures]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER.with_name("field"))
    parser.add_argument("--models", nargs="+", help="compare these, in place of the timing")
    parser.add_argument("--rows", type=int, default=1200, help="of each data set")
    parser.add_argument("--threads", type=int, default=usable_cores())
    parser.add_argument("--cpu-seconds", action="store_true", help="for a machine that is busy")
    options = parser.parse_args()

    torch.set_num_threads(options.threads)
    cases = {case: read_case(options.data / case, options.rows) for case in CASES}
    setting = cases, options.threads, time.process_time if options.cpu_seconds else time.monotonic
    if options.models:
        scores = [f"{case}, {labels}" for case in CASES for labels in LABELS_A_CLASS]
        header = ["model", "MB", "texts a second", *scores, "mean"]
        print(table(header, [describe_model(name, *setting) for name in options.models]))
    else:
        speeds = ["`encode`, texts a second", "ours", "ratio"]
        header = ["data", "texts", *speeds, "least cosine", "one text, ms"]
        print(table(header, compare_speed(DEFAULT_ENCODER, *setting)))


if __name__ == "__main__":
    main()
