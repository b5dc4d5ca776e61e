"""A dataset: nodes, their features, the edges between them and a few labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from pydantic import BaseModel, ConfigDict

from graphlabel.core.arrays import Bools, Ints, Matrix, Sparse, count_nonzero
from graphlabel.core.data.columns import Column, TextColumn
from graphlabel.core.data.edges import EdgeRows
from graphlabel.core.data.labels import Labels, Split
from graphlabel.core.data.related import RelatedShape, RelatedTables


@dataclass(frozen=True, eq=False)
class View:
    """One description of every node."""

    values: Matrix
    """Finite float32, a row a node, as a numpy array or a scipy `csr_array`."""
    missing: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    """The nodes that had no row here, and hold the view's neutral value."""
    columns: tuple[Column, ...] = ()
    """The table's columns that became features. None for a matrix, or a table of plain numbers."""
    words: Mapping[str, range] = field(default_factory=dict)
    """For each text column, the columns of `values` that count its words, which may be none."""
    lists: Mapping[str, range] = field(default_factory=dict)
    """The same for each column of vectors or sets, which `columns` does not hold."""

    @property
    def texts(self) -> list[TextColumn]:
        return [column for column in self.columns if isinstance(column, TextColumn)]

    def word_counts(self, column: TextColumn) -> Matrix:
        words = self.words.get(column.name, range(0))
        return self.values[:, words.start : words.stop]

    def columns_without_words(self) -> Ints:
        """Positions among the columns of `values`."""
        counted = [position for words in self.words.values() for position in words]
        return np.delete(np.arange(self.values.shape[1]), np.array(counted, int))

    def described(self) -> Bools:
        """The nodes of which this view says something: their row, or a text's vector, is not 0."""
        described: Bools = np.asarray((self.values != 0).sum(1) > 0)
        for text in self.texts:
            if text.vectors is not None:
                described |= text.vectors.any(1)
        described[self.missing] = False
        return described


class ViewShape(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    dimensions: int
    nonzeros: int
    columns: int = 0
    """Typed ones. A matrix has none."""
    text_columns: int = 0
    words: int = 0
    """The dimensions that count the words of those columns."""


class RelationShape(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    edges: int
    """Joined pairs of nodes."""


class EdgeRowsShape(BaseModel):
    model_config = ConfigDict(frozen=True)

    relation: str
    rows: int
    directed: bool
    columns: tuple[str, ...]


class DatasetShape(BaseModel):
    """The sizes of a dataset: enough to admit a job without loading it."""

    model_config = ConfigDict(frozen=True)

    nodes: int
    edges: int
    """Joined pairs of nodes, counted in each relation."""
    relations: int
    views: tuple[ViewShape, ...]
    train_classes: int
    train: int
    val: int
    test: int
    pseudo: int | None = None
    """The train labels that a model made. None in a shape that was stored without it."""
    edge_rows: tuple[EdgeRowsShape, ...] = ()
    relation_shapes: tuple[RelationShape, ...] = ()
    related: RelatedShape | None = None
    multi_label: bool = False


@dataclass(frozen=True, eq=False)
class Dataset:
    """Nodes, their features, the edges between them and a few labels.

    Make one with `from_arrays` or `from_pyg`, which check their input.

    Attributes
    ----------
    node_ids : sequence of str
        Row i of every matrix, and entry i of the labels, belong to `node_ids[i]`.
    views : mapping
        The feature matrices by name. Each holds its matrix in `values`.
    relations : mapping
        The sets of edges by name, each as a symmetric scipy matrix with an empty diagonal.
    labels : Labels
        The `classes`, and each node's position among them in `targets`, or -1 for no label.
    edge_rows : mapping
        For each relation that is directed or has columns, its edges as they were sent.
    related : RelatedTables or None
        The other tables of a database, whose target table has the nodes for its rows.

    Examples
    --------
    >>> from graphlabel import core
    >>> dataset = core.from_arrays(edges=[[0, 1], [2, 3]], labels={0: "cat", 2: "dog"})
    >>> dataset.node_ids, list(dataset.relations), dataset.labels.targets.tolist()
    (['0', '1', '2', '3'], ['edges'], [0, -1, 1, -1])
    """

    node_ids: Sequence[str]
    views: Mapping[str, View]
    relations: Mapping[str, Sparse]
    labels: Labels
    edge_rows: Mapping[str, EdgeRows] = field(default_factory=dict)
    related: RelatedTables | None = None

    @property
    def nodes(self) -> int:
        """The number of nodes.

        Examples
        --------
        >>> from graphlabel import core
        >>> core.from_arrays(edges=[[0, 1], [1, 2]], labels={0: "cat"}).nodes
        3
        """
        return len(self.node_ids)

    def shape(self) -> DatasetShape:
        """Count the nodes, edges, features and labels.

        Examples
        --------
        >>> from graphlabel import core
        >>> dataset = core.from_arrays(edges=[[0, 1], [2, 3]], labels={0: "cat", 2: "dog"})
        >>> shape = dataset.shape()
        >>> shape.nodes, shape.edges, shape.train, shape.test
        (4, 2, 2, 0)
        """
        train, val, test = (self.labels.in_split(split) for split in Split)
        return DatasetShape(
            nodes=self.nodes,
            edges=sum(relation.nnz // 2 for relation in self.relations.values()),
            relations=len(self.relations),
            relation_shapes=tuple(
                RelationShape(name=name, edges=relation.nnz // 2)
                for name, relation in self.relations.items()
            ),
            views=tuple(
                ViewShape(
                    name=name,
                    dimensions=view.values.shape[1],
                    nonzeros=count_nonzero(view.values),
                    columns=len(view.columns),
                    text_columns=len(view.texts),
                    words=sum(map(len, view.words.values())),
                )
                for name, view in self.views.items()
            ),
            train_classes=len(self.labels.train_classes()),
            multi_label=self.labels.multi_label,
            train=int(train.sum()),
            val=int(val.sum()),
            test=int(test.sum()),
            pseudo=int((train & self.labels.machine_made).sum()),
            edge_rows=tuple(
                EdgeRowsShape(
                    relation=name,
                    rows=len(edges.sources),
                    directed=edges.directed,
                    columns=tuple(column.name for column in edges.columns),
                )
                for name, edges in self.edge_rows.items()
            ),
            related=self.related.shape() if self.related else None,
        )
