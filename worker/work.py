"""What the child process does with a claim: load, compute, save."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from graphlabel import core
from graphlabel.core.data.dataset import Dataset
from graphlabel.core.entry_points import label_with_board
from graphlabel.core.errors import GraphLabelError
from graphlabel.core.parts import NothingLeftError
from graphlabel.core.results.result import Progress, Result
from graphlabel.core.specs.methods import parse_spec
from graphlabel.core.text.choice import with_default_encoder
from graphlabel.settings import Settings
from graphlabel.store import JobRecord, StorageFullError, Store, UnavailableError
from graphlabel.store.datasets.vectors import StoredVectors
from graphlabel.store.queue.claims import Claim, Publication
from graphlabel.store.results.analyses import EMBEDDING, REVIEW
from graphlabel.worker.board import StoredBoard

T = TypeVar("T")

_OUTAGE_PATIENCE_SECONDS = 120
_LONGEST_PAUSE_SECONDS = 3
_LOADED, _TRAINED = 0.01, 0.98
# An idle worker, if there is one, takes new work sooner than this.
_GIVE_WAY_SECONDS = 0.5


class NeededElsewhereError(Exception):
    """Stops a helper, and leaves its process fit for the next job."""


@dataclass(frozen=True)
class Work:
    store: Store
    settings: Settings
    threads: int
    progress: Progress
    obstructed: Callable[[GraphLabelError | None], None]
    """Told why the store cannot be used, or None when it can be again."""

    def perform(self, claim: Claim) -> Publication:
        self.progress("loading", 0)
        job, dataset = self._reading(lambda: self._load(claim.job_id))
        if claim.helps:
            return self._help(claim, job, dataset)
        if claim.analysis is None:
            return self._label(claim, job, dataset)
        self.progress(claim.analysis, _LOADED)
        if claim.analysis == REVIEW:
            self._review(claim, job, dataset)
        else:
            self._embed(claim, job, dataset)
        return Publication()

    def _load(self, job_id: str) -> tuple[JobRecord, Dataset]:
        job = self.store.jobs.get(job_id)
        return job, self.store.datasets.load(self.store.datasets.get(job.dataset_id))

    def _vectors(self, job: JobRecord) -> StoredVectors:
        datasets = self.store.datasets
        return datasets.vectors(self._reading(lambda: datasets.get(job.dataset_id)))

    def _label(self, claim: Claim, job: JobRecord, dataset: Dataset) -> Publication:
        def training(stage: str, fraction: float) -> None:
            self.progress(stage, _LOADED + (_TRAINED - _LOADED) * fraction)

        # Said now, the storage can be mended while the job trains.
        try:
            self.store.files.check()
            self.obstructed(None)
        except (UnavailableError, StorageFullError) as error:
            self.obstructed(error)
        result = self._train(claim, job, dataset, training)
        self.progress("saving", _TRAINED)
        save = self.store.results.save
        record = self.store.projects.rounds.record_figures

        def save_all() -> Publication:
            publication = save(claim.attempt, dataset, result, job.method)
            record(claim.attempt, dataset.labels, result.metrics)
            return publication

        return self._saving(claim, save_all)

    def _help(self, claim: Claim, job: JobRecord, dataset: Dataset) -> Publication:
        next_look = 0.0

        def watching_the_queue(stage: str, fraction: float) -> None:
            nonlocal next_look
            self.progress(stage, fraction)
            if time.monotonic() >= next_look:
                with suppress(UnavailableError):
                    if self.store.queue.is_needed_elsewhere(claim, _GIVE_WAY_SECONDS):
                        raise NeededElsewhereError
                next_look = time.monotonic() + _GIVE_WAY_SECONDS

        with suppress(NothingLeftError):
            self._train(claim, job, dataset, watching_the_queue)
        return Publication()

    def _train(self, claim: Claim, job: JobRecord, dataset: Dataset, progress: Progress) -> Result:
        in_parts = claim.helps or dataset.nodes >= self.settings.split_nodes
        return label_with_board(
            dataset,
            with_default_encoder(job.spec, self.settings.text_encoder),
            self.settings.device,
            self.threads,
            progress,
            self._vectors(job),
            StoredBoard(self.store, claim) if in_parts else None,
        )

    def _review(self, claim: Claim, job: JobRecord, dataset: Dataset) -> None:
        review = core.review(
            dataset,
            with_default_encoder(parse_spec(job.spec.preparation()), self.settings.text_encoder),
            device=self.settings.device,
            threads=self.threads,
            vector_cache=self._vectors(job),
        )
        save = self.store.analyses.save_review
        self._saving(claim, lambda: save(claim.attempt, job, dataset, review))

    def _embed(self, claim: Claim, job: JobRecord, dataset: Dataset) -> None:
        probabilities = None
        if claim.analysis != f"{EMBEDDING}input":
            is_first = claim.analysis == f"{EMBEDDING}first_stage"
            probabilities = self.store.results.probabilities(job, "first" if is_first else "final")
        embedding = core.embed(dataset, probabilities, job.spec.seed)
        save = self.store.analyses.save_embedding
        self._saving(claim, lambda: save(claim.attempt, job, embedding))

    def _saving(self, claim: Claim, save: Callable[[], T]) -> T:
        """Tries for as long as it takes, so that no outage costs an hour of training.

        The parent ends this if the job is canceled, or at its time limit.
        """
        pause = 0.25
        while True:
            try:
                return save()
            except (UnavailableError, StorageFullError) as error:
                if isinstance(error, StorageFullError):
                    # Half a result is of no use, and others need the room.
                    with suppress(UnavailableError, StorageFullError):
                        claim.attempt.folder(self.store.files).remove()
                        self.store.parts.discard(claim.job_id)
                self.obstructed(error)
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def _reading(self, action: Callable[[], T]) -> T:
        """Outlasts a short outage. After that, another worker may reach what this one cannot."""
        deadline = time.monotonic() + _OUTAGE_PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                return action()
            except UnavailableError as error:
                self.obstructed(error)
                time.sleep(1)
        return action()
