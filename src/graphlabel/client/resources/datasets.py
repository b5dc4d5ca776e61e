"""Uploading, listing and deleting datasets."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from graphlabel.client.answers.previews import Preview
from graphlabel.client.answers.records import Dataset
from graphlabel.client.databases.database import AnyDatabase
from graphlabel.client.inputs.tables import with_table_options
from graphlabel.client.resources.base import ResourceMethods, path_of


class DatasetMethods(ResourceMethods):
    def upload(
        self,
        graph: Any = None,
        *,
        edges: Any = None,
        features: Any = None,
        labels: Any = None,
        splits: Any = None,
        nodes: Any = None,
        files: Any = None,
        tables: Any = None,
        database: "AnyDatabase | None" = None,
        target_table: str | None = None,
        links: Any = None,
        ignore_tables: str | Sequence[str] | None = None,
        name: str | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> Dataset:
        """Store a dataset on the service, without starting a job.

        Each part may be a path or an open file, in any format that the service reads. All but
        `graph` may also be a data frame, an Arrow table or a list of dicts.

        Parameters
        ----------
        graph : path, networkx or igraph graph, or PyG Data, optional
            A whole graph, with any features and labels.
        edges : optional
            Pairs of ids, each with an optional weight or mapping of attributes; a mapping from id
            to neighbours; an adjacency matrix; or an `edge_index`. Several relations are a mapping
            by name.
        features : optional
            A matrix, or a mapping from id to row. Several views are a mapping by name.
        labels : optional
            A mapping from id to class, or a class for each row. None means unlabelled. Tags are a
            list in place of each class, or a frame with a column of 0 and 1 for each tag.
        splits : optional
            "train" (the default), "val" or "test" for each label, in the same form as `labels`.
        nodes : optional
            The ids of the matrices' rows, which are otherwise 0 to n - 1.
        files : path or list of paths, optional
            Files of any of those kinds. The service tells which from their content.
        tables : path, list of paths, or mapping, optional
            Related tables: files of a table each, a folder of them, a SQLite file or a workbook.
            A mapping gives each name a frame, a list of dicts or a path.
        database : str, sqlalchemy.Engine or Database, optional
            The URL of a database, whose tables this process reads and sends with their keys.
        target_table : str, optional
            The table whose rows get labels. The default is the one that the labels fit.
        links : mapping or list, optional
            As in {"paper.venue_id": "venue.id"}, in place of the declared or inferred links.
        ignore_tables : str or list of str, optional
            Tables to leave out. Those of a database are not read at all.
        name : str, optional
            A name for the dataset.
        options : mapping, optional
            How to read the columns, as in {"label_column": "club"} or {"directed": True}.

        Returns
        -------
        Dataset

        Examples
        --------
        >>> from graphlabel import Client
        >>> dataset = Client().upload(
        ...     nodes=["tom", "rex", "felix"],
        ...     features=[[1.0, 0.0], [0.0, 1.0], [0.9, 0.1]],
        ...     labels=["cat", "dog", None],
        ... )
        >>> dataset.nodes, dataset.classes
        (3, ['cat', 'dog'])
        """
        parts = {"graph": graph, "nodes": nodes, "edges": edges, "features": features}
        parts |= {"labels": labels, "splits": splits, "files": files}
        parts |= {"tables": tables, "database": database}
        options = with_table_options(options, target_table, links, ignore_tables)
        return self._post_files(Dataset, "/v1/datasets", parts, options, name=name or "")

    def preview(
        self,
        files: Any = None,
        *,
        target_table: str | None = None,
        links: Any = None,
        ignore_tables: str | Sequence[str] | None = None,
        options: Mapping[str, Any] | None = None,
        **parts: Any,
    ) -> Preview:
        """See how data would be read, without storing it.

        Parameters
        ----------
        files : path, data frame, or a list of them, optional
            Data of any kind. The service tells edges, nodes, features and labels by their content.
        target_table, links, ignore_tables, options : optional
            How to read the tables and their columns, as for `upload`.
        **parts
            Data whose kind is known, such as `tables` or `database`, as for `upload`.

        Returns
        -------
        Preview
            Its `files` have their `part`, their `columns` and any `problem`. `dataset` is what
            those without a problem would make, or None if they make none, as `problem` then says.
            Related `tables` and their `links` are there even while the target table is unclear.

        Examples
        --------
        >>> import pandas as pd
        >>> from graphlabel import Client
        >>> links = pd.DataFrame({"from": ["al", "cy"], "to": ["bo", "di"]})
        >>> teams = pd.DataFrame({"id": ["al", "cy"], "label": ["red", "blue"]})
        >>> preview = Client().preview([links, teams])
        >>> [file.part for file in preview.files], preview.dataset.nodes
        (['edges', 'labels'], 4)
        """
        options = with_table_options(options, target_table, links, ignore_tables)
        return self._post_files(Preview, "/v1/datasets/preview", parts | {"files": files}, options)

    def add_labels(
        self,
        dataset: Dataset | str,
        labels: Any,
        *,
        splits: Any = None,
        name: str | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> Dataset:
        """Make a new dataset on the same graph, with labels added, corrected or removed.

        Parameters
        ----------
        dataset : Dataset or str
            The dataset to start from, or its id. It does not change.
        labels : mapping, pairs, table or path
            The labels to merge in, by node id. None removes a node's label.
        splits : optional
            "train" (the default), "val" or "test" for each label, in the same form as `labels`.
        name : str, optional
            A name for the new dataset.
        options : mapping, optional
            How to read the columns, as for `upload`.

        Returns
        -------
        Dataset

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> grown = client.add_labels(dataset, {1: "cat"})
        >>> dataset.labeled.train, grown.labeled.train
        (2, 3)
        """
        path = f"{path_of('datasets', dataset)}/labels"
        parts = {"labels": labels, "splits": splits}
        return self._post_files(Dataset, path, parts, options, name=name or "")

    def dataset(self, dataset: Dataset | str) -> Dataset:
        """Fetch a stored dataset's description.

        Parameters
        ----------
        dataset : Dataset or str
            The dataset, or its id.

        Returns
        -------
        Dataset

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> client.dataset(dataset.id).edges
        2
        """
        return self._connection.fetch(Dataset, "GET", path_of("datasets", dataset))

    def datasets(self) -> Iterator[Dataset]:
        """Iterate over all stored datasets, the newest first.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> dataset.id in (each.id for each in client.datasets())
        True
        """
        return self._list(Dataset, "/v1/datasets")

    def delete_dataset(self, dataset: Dataset | str, *, cascade: bool = False) -> None:
        """Delete a dataset. The service refuses while a job on it is queued or running.

        Parameters
        ----------
        dataset : Dataset or str
            The dataset, or its id.
        cascade : bool, default=False
            Whether to delete its succeeded jobs too. Otherwise such a job prevents the deletion.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> client.delete_dataset(dataset)
        >>> dataset.id in (each.id for each in client.datasets())
        False
        """
        self._connection.send("DELETE", path_of("datasets", dataset), params={"cascade": cascade})
