"""What reviewers do: take nodes from the queue, label them, and settle conflicts."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from graphlabel.client.answers.records import Record
from graphlabel.client.inputs import values
from graphlabel.client.inputs.labels import label_value
from graphlabel.client.projects.base import ProjectBase, form_reviewer
from graphlabel.client.projects.records import (
    Conflict,
    HistoryRow,
    ProjectLabelRow,
    QueueItem,
    ReviewerRow,
    StoredLabels,
)


class _Leased(Record):
    items: list[QueueItem]


class _Similar(Record):
    items: list[ProjectLabelRow]


class _Released(Record):
    released: int


class ReviewingMethods(ProjectBase):
    def add_labels(
        self,
        labels: Any,
        *,
        reviewer: str | None = None,
        splits: Any = None,
        resolves: bool = False,
        options: Mapping[str, Any] | None = None,
    ) -> StoredLabels:
        """Append labels to the project's history: all of them, or none.

        Parameters
        ----------
        labels : mapping, pairs, table or path
            The labels, by node id. None withdraws this reviewer's label of a node. With tags, each
            is the node's whole list, and `[]` says that it has none.
        reviewer : str, optional
            Whose labels they are. The default is the API key's name.
        splits : optional
            "train", "val" or "test" for each label, in the same form as `labels`. Without one, a
            node keeps the split that it had.
        resolves : bool, default=False
            Whether each label settles its node's conflict.
        options : mapping, optional
            How to read a table's columns, as for `Client.upload`.

        Returns
        -------
        StoredLabels
            How many were `stored`, for which `reviewer`, and any `warnings` about the file.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-add", dataset, method="label_propagation")
        >>> project.add_labels({1: "cat", 3: "fox"}, reviewer="ann").stored
        2
        >>> project.state().classes
        ['cat', 'dog', 'fox']
        """
        named = form_reviewer(reviewer)
        if isinstance(labels, Mapping) and splits is None and not options:
            # The service reads JSON sooner than a file.
            rows = [
                {"id": values.name_text(node), "label": label_value(label)}
                for node, label in labels.items()
            ]
            return self._post(
                StoredLabels, "labels", labels=rows, reviewer=reviewer, resolves=bool(resolves)
            )
        return self._post_files(
            StoredLabels,
            f"{self._path}/labels",
            {"labels": labels, "splits": splits},
            options,
            reviewer=named,
            resolves=json.dumps(bool(resolves)),
        )

    def queue(
        self, count: int = 10, *, reviewer: str | None = None, lease_seconds: float = 1800
    ) -> list[QueueItem]:
        """The nodes to label next. Asking again gives the same ones, until they are labelled.

        Parameters
        ----------
        count : int, default=10
            How many, up to 1,000.
        reviewer : str, optional
            Who they are leased to. The default is the API key's name.
        lease_seconds : float, default=1800
            How long they are kept from other reviewers.

        Returns
        -------
        list of QueueItem
            Each has a `node_id`, its `attributes`, and the model's `label` and `confidence`.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-queue", dataset, method="label_propagation")
        >>> [first], [second] = project.queue(1, reviewer="ann"), project.queue(1, reviewer="bo")
        >>> sorted([first.node_id, second.node_id])
        ['1', '3']
        """
        asked = values.plain({"count": count, "lease_seconds": lease_seconds})
        return self._post(_Leased, "queue", reviewer=reviewer, **asked).items

    def release(
        self, nodes: Iterable[Any] | None = None, *, reviewer: str | None = None, skip: bool = False
    ) -> int:
        """Hand leased nodes back unlabelled. Returns how many leases ended.

        Parameters
        ----------
        nodes : list of ids, optional
            The default is all that the reviewer holds.
        reviewer : str, optional
            Who holds them. The default is the API key's name.
        skip : bool, default=False
            Whether to offer them to this reviewer again only when no other node is left.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-release", dataset, method="label_propagation")
        >>> len(project.queue(reviewer="ann")), project.release([1], reviewer="ann", skip=True)
        (2, 1)
        """
        ids = None if nodes is None else _ids(nodes)
        released = self._post(
            _Released, "queue/release", node_ids=ids, reviewer=reviewer, skip=skip
        )
        return released.released

    def similar(self, node_id: Any, limit: int = 10) -> list[ProjectLabelRow]:
        """The nodes without a real label that are most like this one, the most similar first.

        Parameters
        ----------
        node_id : str or int
            The node to compare with.
        limit : int, default=10
            The most nodes to give, up to 100.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (1, 2), (3, 4)], labels={0: "cat", 3: "dog"})
        >>> project = client.create_project("pets-like", dataset, method="label_propagation")
        >>> [row.node_id for row in project.similar(1)]
        ['2']
        """
        asked = {"node_id": values.name_text(node_id), "limit": limit}
        return self._connection.fetch(_Similar, "GET", f"{self._path}/similar", params=asked).items

    def history(self, *, node_id: Any = None, reviewer: str | None = None) -> Iterator[HistoryRow]:
        """Iterate over every label that was ever sent, the oldest first.

        Parameters
        ----------
        node_id : id or list of ids, optional
            Keep only the labels of these nodes.
        reviewer : str, optional
            Keep only this reviewer's.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-history", dataset, method="label_propagation")
        >>> for label in ("dog", "cat"):
        ...     _ = project.add_labels({1: label}, reviewer="ann")
        >>> [(row.reviewer, row.label) for row in project.history(node_id=1)]
        [('ann', 'dog'), ('ann', 'cat')]
        """
        ids = None if node_id is None else _ids(node_id)
        return self._list(
            HistoryRow, f"{self._path}/history", node_id=ids, reviewer=reviewer, limit=1000
        )

    def conflicts(self) -> Iterator[Conflict]:
        """Iterate over the nodes whose reviewers' latest labels differ.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-differ", dataset, method="label_propagation")
        >>> for reviewer, label in (("ann", "dog"), ("bo", "cat")):
        ...     _ = project.add_labels({1: label}, reviewer=reviewer)
        >>> [(each.node_id, each.labels) for each in project.conflicts()]
        [('1', ['cat', 'dog'])]
        >>> _ = project.add_labels({1: "cat"}, reviewer="cy", resolves=True)
        >>> list(project.conflicts())
        []
        """
        return self._list(Conflict, f"{self._path}/conflicts")

    def reviewers(self) -> list[ReviewerRow]:
        """Who has labelled how many nodes, the busiest first.

        Examples
        --------
        >>> from graphlabel import Client
        >>> client = Client()
        >>> dataset = client.upload(edges=[(0, 1), (2, 3)], labels={0: "cat", 2: "dog"})
        >>> project = client.create_project("pets-who", dataset, method="label_propagation")
        >>> _ = project.add_labels({1: "cat", 3: "dog"}, reviewer="ann")
        >>> [(row.reviewer, row.labels) for row in project.reviewers()]
        [('ann', 2)]
        """
        return list(self._list(ReviewerRow, f"{self._path}/reviewers"))


def _ids(nodes: Any) -> list[str | None]:
    is_several = isinstance(nodes, Iterable) and not isinstance(nodes, str)
    return [values.name_text(node) for node in (nodes if is_several else [nodes])]
