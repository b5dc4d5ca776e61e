"""The graph that a project's next round trains on."""

from anyio.to_thread import run_sync

from graphlabel import ingest
from graphlabel.api.growth.building import build_graph_in_child
from graphlabel.api.growth.turns import Turns
from graphlabel.api.uploads.parser_pool import ParserPool
from graphlabel.settings import Settings
from graphlabel.store import DatasetRecord, ProjectRecord, Store


class RoundGraphs:
    def __init__(self, settings: Settings, store: Store, limits: ingest.Limits) -> None:
        self._settings = settings
        self._store = store
        self._limits = limits
        # A build takes as much memory as an upload of the graph, so they go one at a time.
        self._builder = ParserPool(1, settings.request_timeout_seconds)
        self._turns = Turns()

    async def with_all_rows(self, project: ProjectRecord) -> DatasetRecord:
        """A parent for the round's dataset. It is built only if rows came since the last was."""
        store = self._store
        async with self._turns.of(project.id):
            graph = await run_sync(store.graphs.latest, project.id, project.dataset_id)
            if await run_sync(store.batches.after, project.id, graph.batches):
                graph = await self._builder.run(
                    build_graph_in_child, self._settings, project, self._limits
                )
        return graph.as_dataset(await run_sync(store.datasets.get, project.dataset_id))
