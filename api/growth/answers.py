"""The current model's answers for the nodes that a project got after its job began."""

import asyncio

import structlog
from anyio.to_thread import run_sync
from cachetools import LRUCache

from graphlabel.api.growth.answering import answer_added_nodes
from graphlabel.api.serving.model_hosts import ModelHosts
from graphlabel.core.errors import GraphLabelError
from graphlabel.store import JobRecord, ProjectRecord, Store
from graphlabel.store.growth.answers import AddedAnswers, AnswerFiles

log = structlog.get_logger()

_CACHE_BYTES = 128 << 20
# Beyond these, opening the model or answering would hold up others' predictions.
_MOST_LIGHT_NODES = 500
_LARGEST_LIGHT_MODEL = 100_000

_Key = tuple[str, str]
"""The ids of a project and a job."""


class NewNodeAnswers:
    """They are worked out once, by a task that goes on if the request that began it gives up."""

    def __init__(self, store: Store, models: ModelHosts) -> None:
        self._store = store
        self._models = models
        self._known: LRUCache[_Key, AddedAnswers] = LRUCache(
            _CACHE_BYTES, lambda answers: min(answers.nbytes + 2**16, _CACHE_BYTES)
        )
        self._tasks: dict[_Key, asyncio.Task[bool]] = {}

    async def of(
        self, project: ProjectRecord, job_id: str | None, patience: float | None = None
    ) -> AddedAnswers | None:
        """After `patience` seconds, or if the model cannot answer, those that there are so far."""
        wanted = await run_sync(self._wanted, project, job_id) if job_id else None
        if wanted is None:
            return None
        job, batches = wanted
        key = project.id, job.id
        # A task that is under way may have begun before the last batch came.
        while not (known := self._known.get(key)) or known.batches < batches:
            if key not in self._tasks:
                self._tasks[key] = asyncio.create_task(self._catch_up(project, job))
            done, _ = await asyncio.wait([self._tasks[key]], timeout=patience)
            if not done or not done.pop().result():
                break
        known = self._known.get(key)
        return known and known.first(project.nodes - job.nodes)

    def _wanted(self, project: ProjectRecord, job_id: str) -> tuple[JobRecord, int] | None:
        latest = self._store.batches.latest(project.id)
        job = self._store.jobs.get(job_id) if latest else None
        if job and latest and job.has_model and project.nodes > job.nodes:
            return job, latest.number
        return None

    async def _catch_up(self, project: ProjectRecord, job: JobRecord) -> bool:
        """Returns whether it could."""
        key, store = (project.id, job.id), self._store
        try:
            files = await run_sync(AnswerFiles.of, store.results, job, project.id)
            latest = await run_sync(store.batches.latest, project.id)
            if latest is None:
                return False
            if latest.number not in await run_sync(files.batches):
                known = self._known.get(key)
                lacking = latest.nodes - job.nodes - (len(known.labels) if known else 0)
                is_heavy = lacking > _MOST_LIGHT_NODES or job.nodes > _LARGEST_LIGHT_MODEL
                await self._models.run(job, answer_added_nodes, project, heavy=is_heavy)
            now = await run_sync(store.graphs.nodes, project.id, project.dataset_id)
            if answers := await run_sync(files.read, now.nodes, self._known.get(key)):
                self._known[key] = answers
            return answers is not None
        except GraphLabelError as error:
            log.warning("new_nodes_unanswered", project=project.name, code=error.code)
        except Exception:
            log.exception("new_nodes_unanswered", project=project.name)
        finally:
            del self._tasks[key]
        return False
