"""What a tag needs if only the spec's `class_descriptions` names it."""

import numpy as np

from graphlabel.core.data.tags import split_tags
from graphlabel.core.data.task import Task
from graphlabel.core.errors import InvalidInputError, list_names
from graphlabel.core.methods.tags.candidate import TagBench


def require_plain_names(task: Task) -> None:
    assert task.separator is not None
    if odd := [tag for tag in task.classes if split_tags(tag, task.separator) != [tag]]:
        raise InvalidInputError(
            "separator_in_tag",
            f"`class_descriptions` names {list_names(odd)}, but a tag may not hold "
            f"{task.separator!r}, nor start or end with a space. Describe each tag by itself.",
        )


def require_labels_or_descriptions(task: Task, bench: TagBench, reads_sentences: bool) -> None:
    if reads_sentences or bench.stems is None or (counts := bench.folds.counts).all():
        return
    in_texts = bench.inputs["stems"].sum(0) > 0
    shared = bench.stems.of_rows([phrase] for phrase in bench.phrases) @ in_texts
    if lost := [task.classes[tag] for tag in np.flatnonzero((counts == 0) & (shared == 0))]:
        raise InvalidInputError(
            "class_without_examples",
            f"The tag {list_names(lost)} has no label, and without a text encoder no text shares "
            "a word with its description. Label a node, or describe it in the texts' own words.",
        )
