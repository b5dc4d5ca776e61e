"""Uploading, running a job and waiting for it, in one call."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from graphlabel.client.answers.records import Dataset
from graphlabel.client.connection import new_idempotency_key
from graphlabel.client.databases.database import AnyDatabase, destination_of
from graphlabel.client.errors import ApiError, JobFailedError
from graphlabel.client.inputs.tables import with_table_options
from graphlabel.client.resources.base import path_of
from graphlabel.client.resources.jobs import JobMethods
from graphlabel.client.results.handle import Result
from graphlabel.client.terminal import showing_progress
from graphlabel.core.errors import GraphLabelError, InvalidInputError
from graphlabel.core.results.result import Progress

if TYPE_CHECKING:
    from graphlabel.client.databases.writing import Destination

# Whoever has pressed Ctrl-C will not wait long.
_CLEAN_UP_SECONDS = 3


class LabelMethods(JobMethods):
    def label(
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
        write_table: str | None = None,
        overwrite: bool = False,
        spec: Mapping[str, Any] | None = None,
        progress: bool | Progress = True,
        **spec_fields: Any,
    ) -> Result:
        """Upload data, run a job on it and wait for the result. Ctrl-C cancels the job.

        Parameters
        ----------
        graph : path, networkx or igraph graph, PyG Data or Dataset, optional
            A whole graph to upload, or a `Dataset` that the service already has.
        edges, features, labels, splits, nodes, files, name, options : optional
            The data to upload, as for `upload`. Leave them out if `graph` is a `Dataset`.
        tables, database, target_table, links, ignore_tables : optional
            Related tables to upload, as for `upload`.
        write_table : str, optional
            A new table of `database` to write the labels to, as `Result.write_labels` does.
            Whether that can be done is found out before the job starts.
        overwrite : bool, default=False
            Whether to replace a table of that name. One that was read is never replaced.
        spec : mapping, optional
            The job's spec. The default is the method `auto`.
        progress : bool or callable, default=True
            True shows progress on standard error, and False is silent. A function is called with
            the stage's name and the fraction that is done.
        **spec_fields
            Fields such as `method`, `effort`, `class_descriptions` or `class_costs`, which
            replace those of `spec`.

        Returns
        -------
        Result

        Examples
        --------
        >>> from graphlabel import Client
        >>> result = Client().label(
        ...     edges=[("al", "bo"), ("cy", "di")],
        ...     labels={"al": "red", "cy": "blue"},
        ...     method="label_propagation",
        ... )
        >>> [row.label for row in result.labels()]
        ['red', 'red', 'blue', 'blue']
        """
        how = with_table_options(options, target_table, links, ignore_tables)
        data = {"edges": edges, "features": features, "labels": labels, "splits": splits}
        data |= {"nodes": nodes, "files": files, "tables": tables, "name": name}
        data |= {"database": database, "options": how or options}
        destination = destination_of(database, write_table, overwrite)
        spec = {**(spec or {}), **spec_fields}
        result = self._label(graph, data, spec, progress, destination)
        if destination:
            try:
                result.write_labels(destination.database, destination.table, overwrite=overwrite)
            except BaseException as error:
                error.add_note(
                    f"The job {result.job.id} still has the labels. `write_labels` or "
                    "`graphlabel jobs download` writes them."
                )
                raise
        return result

    def _label(
        self,
        graph: Any,
        data: Mapping[str, Any],
        spec: Mapping[str, Any],
        progress: bool | Progress,
        destination: "Destination | None",
    ) -> Result:
        """It checks the destination, and leaves the writing to the caller."""
        if isinstance(graph, Dataset) and any(each is not None for each in data.values()):
            raise InvalidInputError(
                "invalid_input", "A stored dataset never changes. `add_labels` makes one from it."
            )
        with showing_progress(progress) as show:
            if isinstance(graph, Dataset):
                return self._run(graph, spec, show)
            if destination:
                destination.check_before_reading(data["options"] or {})
            show("uploading", 0)
            dataset = self.upload(graph, **data)
            try:
                if destination:
                    destination.check_before_job(dataset.tables)
                return self._run(dataset, spec, show)
            except (ApiError, InvalidInputError) as error:
                # The job was refused, so nothing uses the upload.
                if not isinstance(error, ApiError) or error.status in (422, 429):
                    with suppress(GraphLabelError):
                        self.delete_dataset(dataset)
                raise

    def _run(self, dataset: Dataset, spec: Mapping[str, Any], show: Progress) -> Result:
        key, job = new_idempotency_key(), None
        try:
            job = self._submit(dataset, spec, key)
            return self.wait(job, progress=show)
        except KeyboardInterrupt as interrupt:
            try:
                # The service may have taken the job without our hearing of it. The key finds it.
                job = job or self._submit(dataset, spec, key, retry_seconds=0)
                path = f"{path_of('jobs', job)}/cancel"
                self._connection.send("POST", path, retry_seconds=_CLEAN_UP_SECONDS)
                interrupt.add_note(f"Canceled the job {job.id}.")
            except GraphLabelError as error:
                subject = f"The job {job.id} was not" if job else "No job was"
                interrupt.add_note(f"{subject} canceled. {error}")
            raise
        except GraphLabelError as error:
            if job and not isinstance(error, JobFailedError):
                error.add_note(f"The job {job.id} may still be running.")
            raise
