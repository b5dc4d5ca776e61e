"""More rows and edges for a project."""

from collections.abc import Mapping
from typing import Any

from graphlabel.client.databases.database import AnyDatabase
from graphlabel.client.inputs.tables import with_table_options
from graphlabel.client.projects.base import ProjectBase, form_reviewer
from graphlabel.client.projects.records import AddedRows


class NodeMethods(ProjectBase):
    def add_nodes(
        self,
        nodes: Any = None,
        *,
        edges: Any = None,
        features: Any = None,
        labels: Any = None,
        splits: Any = None,
        graph: Any = None,
        tables: Any = None,
        database: "AnyDatabase | None" = None,
        reviewer: str | None = None,
        options: Mapping[str, Any] | None = None,
        dry_run: bool = False,
    ) -> AddedRows:
        """Add rows, edges and their labels: all of them, or none. A known id's row is replaced.

        New nodes can be labelled and queued at once, and have the current model's answer until
        the next round trains on them.

        Parameters
        ----------
        nodes : path, table or list, optional
            Rows with the columns that the project's dataset has, or the ids of the matrices' rows.
            Rows without ids get the next free numbers.
        edges, features, labels, splits, graph, options
            As for `Client.upload`. Edges may join new and known nodes alike.
        tables : path, list of paths, or mapping, optional
            For a project of related tables, more rows of any of them, as for `Client.upload`.
        database : str, engine or Database, optional
            The database that the project was made from. All its rows are sent again, and replace
            those with the same key. Its labels come too only if `options` has `label_column`.
        reviewer : str, optional
            Whose labels they are. The default is the API key's name.
        dry_run : bool, default=False
            Whether only to check them, and store nothing.

        Returns
        -------
        AddedRows
            How many nodes were `added` and `replaced`, the `edges` and `labels` that came, the
            project's `nodes` now, the rows taken of any `tables`, any `first_assigned_id`, and
            `warnings`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-grow", dataset, method="label_propagation")
        >>> _ = project.train()
        >>> added = project.add_nodes(["rex"], edges=[("rex", 3)])
        >>> added.added, added.nodes, project.labels(node_id="rex")[0].label
        (1, 5, 'dog')
        """
        parts = {"graph": graph, "nodes": nodes, "edges": edges, "features": features}
        if database is not None:
            from graphlabel.client.databases.refreshing import refresh_options

            dataset = self._client.dataset(self.state().dataset_id)
            options = refresh_options(dataset, with_table_options(options, None, None, None))
        return self._post_files(
            AddedRows,
            f"{self._path}/nodes{'?dry_run=true' if dry_run else ''}",
            parts | {"labels": labels, "splits": splits, "tables": tables, "database": database},
            options,
            reviewer=form_reviewer(reviewer),
        )
