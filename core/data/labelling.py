"""What a job's answers have in common, whether they are classes or lists of tags."""

from dataclasses import dataclass, field

from graphlabel.core.arrays import Ints
from graphlabel.core.data.tags import split_tags


@dataclass(frozen=True, eq=False)
class Labelling:
    """Where nodes have tags, each of `classes` is one whole list, as it is in `Labels`."""

    classes: tuple[str, ...]
    targets: Ints
    tags: tuple[str, ...] = field(default=(), kw_only=True)
    """Every tag that the model knows, sorted. Empty where a node has one class."""
    separator: str | None = field(default=None, kw_only=True)
    """What joins the tags of a list. None where a node has one class."""

    @property
    def probability_names(self) -> tuple[str, ...]:
        """What each column of `probabilities` stands for: the tags, or else the classes.

        Examples
        --------
        >>> from graphlabel import core
        >>> dataset = core.from_arrays(edges=[[0, 1], [2, 3]], labels={0: "cat", 2: "dog"})
        >>> core.label(dataset, {"method": "label_propagation"}).probability_names
        ('cat', 'dog')
        """
        return self.classes if self.separator is None else self.tags

    @property
    def label_lists(self) -> list[list[str]]:
        """Each node's tags, or a list of its one class.

        Examples
        --------
        >>> from graphlabel import core
        >>> dataset = core.from_arrays(edges=[[0, 1], [2, 3]], labels={0: "cat", 2: "dog"})
        >>> core.label(dataset, {"method": "label_propagation"}).label_lists
        [['cat'], ['cat'], ['dog'], ['dog']]
        """
        separator = self.separator
        lists = [split_tags(name, separator) if separator else [name] for name in self.classes]
        return [list(lists[target]) for target in self.targets]
