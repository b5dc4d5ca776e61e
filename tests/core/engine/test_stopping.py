import pytest
import torch

from graphlabel.core.engine.training.stopping import above_recent_mean, no_recent_best


def stopping_epoch(rule, scores):
    history = torch.tensor(scores, dtype=torch.float32)[:, None]
    verdicts = (rule(history[:epoch]) for epoch in range(1, len(scores) + 1))
    return next((epoch for epoch, stop in enumerate(verdicts, 1) if stop), None)


@pytest.mark.parametrize(
    ("window", "scores", "expected"),
    [
        (2, [1, 2, 3, 4, 5, 6, 7, 8], 5),  # Rising throughout, but spared for the first half.
        (2, [9, 8, 7, 6, 4, 5, 4.6, 1], 7),  # 5 equals its window's mean; 4.6 is above 4.5.
        (100, [9, 1, 1, 1, 2, 2, 3, 1], 7),
        (2, [8, 7, 6, 5, 4, 3, 2, 1], None),
        (0, [1, 2, 3, 4, 5, 6, 7, 8], None),
        (2, [1], None),
    ],
)
def test_a_run_stops_above_its_recent_mean(window, scores, expected):
    assert stopping_epoch(above_recent_mean(window, len(scores)), scores) == expected


@pytest.mark.parametrize(
    ("window", "scores", "expected"),
    [(2, [5, 4, 4, 6, 1], 4), (2, [5, 6, 4, 6, 3], None), (0, [1, 2, 3], None)],
)
def test_a_run_stops_without_a_recent_best(window, scores, expected):
    assert stopping_epoch(no_recent_best(window), scores) == expected
