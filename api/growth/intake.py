"""Takes rows and edges into a project: read in a child process, then stored in one transaction."""

from anyio.to_thread import run_sync

from graphlabel import ingest
from graphlabel.api.growth.turns import Turns
from graphlabel.api.schemas.additions import AddedRows
from graphlabel.api.uploads import parsing
from graphlabel.api.uploads.bodies import ReceivedUpload
from graphlabel.api.uploads.parser_pool import ParserPool
from graphlabel.store import Idempotency, ProjectRecord, Store
from graphlabel.store.datasets.nodes import AddedNodes
from graphlabel.store.growth.batches import NewBatch
from graphlabel.store.projects.log import SentLabel


class Intake:
    def __init__(self, store: Store, parsers: ParserPool) -> None:
        self._store = store
        self._parsers = parsers
        self._turns = Turns()

    async def add(
        self,
        project: ProjectRecord,
        received: ReceivedUpload,
        default_reviewer: str,
        idempotency: Idempotency | None,
        *,
        dry_run: bool = False,
    ) -> AddedRows:
        sent = received.document or received.files
        reviewer, options = received.reviewer() or default_reviewer, await received.options()
        async with self._turns.of(project.id):
            # What is new depends on the batches before. If another process adds one, read again.
            while not (receipt := await run_sync(self._receipt, project, idempotency)):
                outline, batches = await run_sync(self._outline, project)
                read, named = await self._parsers.run(
                    parsing.read_addition,
                    sent,
                    outline,
                    options,
                    received.limits,
                    light=received.is_light,
                )
                receipt = AddedRows.of(read, len(outline.ids))
                stored = project, batches + 1, read, receipt, named or reviewer, idempotency
                if dry_run or await run_sync(self._append, *stored):
                    break
        return receipt

    def _receipt(self, project: ProjectRecord, idempotency: Idempotency | None) -> AddedRows | None:
        if idempotency and self._store.recall(idempotency):
            return AddedRows.model_validate(self._store.batches.receipt(project.id, idempotency))
        return None

    def _outline(self, project: ProjectRecord) -> tuple[ingest.Outline, int]:
        """And the number of batches that it takes in."""
        store = self._store
        now = store.graphs.nodes(project.id, project.dataset_id)
        start, latest = store.datasets.get(project.dataset_id), store.batches.latest(project.id)
        attributes = now.nodes.attributes([])
        outline = ingest.Outline.of(
            now.nodes.all_ids,
            start.shape,
            store.datasets.encoding(start),
            start.report,
            [] if attributes is None else attributes.column_names,
            latest.new_relations if latest else {},
        )
        return outline, now.batches

    def _append(
        self,
        project: ProjectRecord,
        number: int,
        read: ingest.ReadAddition,
        receipt: AddedRows,
        reviewer: str,
        idempotency: Idempotency | None,
    ) -> bool:
        projects, rows = self._store.projects, read.labels.to_pylist()
        positions = {row["node_id"]: row.pop("position") for row in rows}
        labels = projects.labels.located(project, [SentLabel(**row) for row in rows], positions)
        batch = NewBatch(
            number,
            receipt.nodes,
            AddedNodes(read.node_ids, read.attributes),
            read.addition,
            read.new_relations,
            receipt.model_dump(mode="json"),
        )
        return projects.add_batch(project, batch, labels, reviewer, idempotency)
