"""A result's rows: fetched, saved to a file, or written to a database."""

import os
from typing import TYPE_CHECKING, Literal, Unpack

from graphlabel.client.answers.records import ExpandedRow, LabelRow, SuggestionRow, SuspectRow
from graphlabel.client.answers.row_reader import LabelOptions, label_parameters
from graphlabel.client.answers.rows import Rows
from graphlabel.client.databases.database import AnyDatabase, as_database
from graphlabel.client.results.base import ResultBase

if TYPE_CHECKING:
    import pandas


RowKind = Literal["labels", "expanded", "suspects", "suggestions"]


class RowMethods(ResultBase):
    def to_pandas(
        self, *, probabilities: bool = False, **options: Unpack[LabelOptions]
    ) -> "pandas.DataFrame":
        """The rows of `labels` as a data frame. This needs pandas to be installed.

        Parameters
        ----------
        probabilities : bool, default=False
            Whether to add a column `probabilities.CLASS` for each class.
        **options
            Which rows and columns, as for `labels`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... )
        >>> list(result.to_pandas().columns)
        ['node_id', 'label', 'confidence', 'source', 'given_label', 'given_split']
        """
        return self.labels(probabilities=probabilities, **options).to_pandas()

    def labels(
        self, *, probabilities: bool = False, **options: Unpack[LabelOptions]
    ) -> Rows[LabelRow]:
        """A row for every node, with its `node_id`, `label`, `confidence` and `source`.

        `given_label` and `given_split` are the real label that was uploaded for it, if any. With
        tags, `labels` and `given_labels` are the same as lists.

        Parameters
        ----------
        probabilities : bool, default=False
            Whether each row also has the `probabilities` of all classes.
        **options
            `keep_given=True` puts a real label of any split in place of the model's answer, as
            writing labels back needs. `node_id`, `label` and `source` take a value or a list.
            `min_confidence`, `max_confidence`, `q` (text in the id or the label) and
            `unlabeled=True` filter too. `sort` is "confidence", "-confidence" or
            "-probabilities.CLASS", and `min_probability` then filters by that class's.
            `attributes=True` adds each node's own columns.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... )
        >>> row = result.labels(probabilities=True)[1]
        >>> row.node_id, row.label, row.probabilities
        ('1', 'cat', {'cat': 1.0, 'dog': 0.0})
        >>> [row.node_id for row in result.labels(label="dog", unlabeled=True)]
        ['3']
        """
        query = label_parameters(probabilities=probabilities, **options)
        return self._reader.rows(LabelRow, f"{self._path}/labels", query)

    def count(self, **options: Unpack[LabelOptions]) -> int:
        """How many rows `labels` would give, without downloading them.

        Parameters
        ----------
        **options
            Which rows, as for `labels`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... )
        >>> result.count(label="cat")
        2
        """
        return self._reader.count(f"{self._path}/labels", label_parameters(**options))

    def expanded(self, **options: Unpack[LabelOptions]) -> Rows[ExpandedRow]:
        """The given labels, then the surest of the job's own labels with `rank` and `score`.

        Parameters
        ----------
        **options
            Which rows and columns, as for `labels`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)],
        ...     labels={0: "cat", 2: "dog"},
        ...     method="label_propagation",
        ...     alpha=1,
        ... )
        >>> [(row.source, row.rank) for row in result.expanded()]
        [('given', None), ('given', None), ('pseudo', 1), ('pseudo', 2)]
        """
        return self._reader.rows(ExpandedRow, f"{self._path}/expanded", label_parameters(**options))

    def suspects(self) -> Rows[SuspectRow]:
        """The given labels, the most doubtful first, with a `suggested_label` and a `score`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     features=[[0.0], [0.1], [0.2], [0.3], [0.4], [5.0], [5.1], [5.2], [5.3], [5.4]],
        ...     labels=["low", "low", "high", "low", "low"] + ["high"] * 5,
        ...     effort="fast",
        ... )
        >>> row = result.suspects()[0]
        >>> row.node_id, row.label, row.suggested_label
        ('2', 'high', 'low')
        """
        return self._reader.rows(SuspectRow, f"{self._path}/suspects", {})

    def suggestions(self) -> Rows[SuggestionRow]:
        """The unlabelled nodes that are most worth labelling next, the best first.

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, effort="fast"
        ... )
        >>> sorted(row.node_id for row in result.suggestions())
        ['1', '3']
        """
        return self._reader.rows(SuggestionRow, f"{self._path}/suggestions", {})

    def save(
        self,
        path: str | os.PathLike[str],
        rows: RowKind = "labels",
        *,
        probabilities: bool = False,
        **options: Unpack[LabelOptions],
    ) -> None:
        """Download rows into a file, which appears only once it is whole.

        Parameters
        ----------
        path : str or path
            The file to write. Its ending sets the format: .csv, .jsonl, .parquet or .xlsx.
        rows : {"labels", "expanded", "suspects", "suggestions"}, default="labels"
            Which rows to write.
        probabilities : bool, default=False
            Whether to add the probability of every class to the rows of "labels".
        **options
            Which rows and columns, as for `labels`. They apply to "labels" and "expanded".

        Examples
        --------
        >>> from pathlib import Path
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... )
        >>> result.save("pets.csv")
        >>> Path("pets.csv").read_text().splitlines()[0]
        'node_id,label,confidence,source,given_label,given_split'
        """
        query = label_parameters(probabilities=probabilities and rows == "labels", **options)
        self._reader.save(path, f"{self._path}/{rows}", query)

    def write_labels(
        self,
        database: AnyDatabase,
        table: str,
        *,
        overwrite: bool = False,
        **options: Unpack[LabelOptions],
    ) -> int:
        """Write the labels to a new table of your database, in one transaction.

        The table has the target table's key, with its own names and types, then `label`, any
        tags as `labels`, `confidence` and `source`. Data that did not come as related tables has
        the key `node_id`, as text.

        Parameters
        ----------
        database : str, sqlalchemy.Engine or Database
            The database, or its URL.
        table : str
            The name of the table to write, or "schema.table".
        overwrite : bool, default=False
            Whether to replace a table of that name. One of the dataset's is never replaced.
        **options
            Which rows, as for `labels`. Here `keep_given` is True unless you say otherwise.

        Returns
        -------
        int
            How many rows were written.

        Examples
        --------
        >>> from pathlib import Path
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"}, method="label_propagation"
        ... )
        >>> Path("pets.db").touch()
        >>> result.write_labels("sqlite:///pets.db", "kinds")
        4
        """
        from graphlabel.client.databases.writing import Destination

        destination = Destination(as_database(database), table, overwrite)
        options.setdefault("keep_given", True)
        return destination.write(self.dataset.tables, self.labels(**options).to_arrow())
