"""Run hundreds of jobs on three workers while something is killed every few seconds.

Of every ten jobs, two are rounds of a project and one is in parts, which idle workers help with.
It exits with 1 if a job was lost, stuck or doubled, if no helper did a part, or if memory grew. One
worker and one API are spared, so that a leak has time to show.
"""

import argparse
import collections
import contextlib
import itertools
import random
import sys
import tempfile
import time
from pathlib import Path

from tests.support.cluster import cluster, training_child
from tests.support.labelling import (
    PATIENCE_SECONDS,
    answer,
    get_job,
    post_karate,
    submit,
    training_for,
)
from tests.support.outcomes import settled_outcome
from tests.support.processes import wait_until
from tests.support.projects import ProjectApi, line

SPEC = training_for(100)
# Workers help only when no job waits, so the job in parts comes last.
KINDS = ("round", *["plain"] * 4, "round", *["plain"] * 3, "in parts")
JOBS_PER_FAULT = len(KINDS)
SPLIT_NODES = 100
LEASE_SECONDS = 3
ALLOWED_MEMORY_GROWTH = 1.1
# Parts' rows go when their job ends, so the database notes each that is finished.
NOTE_FINISHED_PARTS = """
CREATE TABLE finished_parts (job_id text, name text, by_helper boolean);
CREATE FUNCTION note_finished_part() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO finished_parts
        VALUES (NEW.job_id, NEW.name, NOT starts_with(NEW.holder, NEW.job_id));
    RETURN NULL;
END $$;
CREATE TRIGGER noting AFTER UPDATE ON job_parts FOR EACH ROW
    WHEN (NEW.status = 'succeeded') EXECUTE FUNCTION note_finished_part();
"""


class Soak:
    def __init__(self, service, seconds_between_faults):
        self.service = service
        self.seconds_between_faults = seconds_between_faults
        service.query(NOTE_FINISHED_PARTS)
        self.worker, *self.doomed_workers = (service.worker() for _ in range(3))
        self.api, self.doomed_api = service.serve(), service.serve()
        self.karate = post_karate(self.api)
        self.large = answer(self.api.client.post("/v1/datasets", json=line(SPLIT_NODES)))["id"]
        self.project = ProjectApi(self.api.client, line(), spec=SPEC)
        self.kinds = {}
        self.random = random.Random(0)
        self.faults = collections.Counter()
        self.memory = collections.defaultdict(list)

    def submit(self, kind):
        """No label is added to the project, so all jobs of a kind must give the same."""
        if kind == "round":
            job_id = answer(self.project.post("/rounds"))["id"]
        elif kind == "in parts":
            job_id = submit(self.api, self.large, {"method": "auto"})
        else:
            job_id = submit(self.api, self.karate, SPEC)
        self.kinds[job_id] = kind
        return job_id

    def run(self, jobs):
        """Submit the jobs a few at a time, with a fault after each few. Returns their ids."""
        faults = [self.kill_child, self.kill_api, self.kill_worker, self.kill_redis]
        faults += [self.freeze_worker, self.restart_postgres]
        job_ids = []
        for first, fault in zip(range(0, jobs, JOBS_PER_FAULT), itertools.cycle(faults)):
            count = min(JOBS_PER_FAULT, jobs - first)
            self.wait_for_empty_queue()
            next_round = time.monotonic() + self.seconds_between_faults
            job_ids += [self.submit(kind) for kind in KINDS[:count]]
            if self.random.random() < 0.5:
                self.wait_for_helper(job_ids[-1])
            fault()
            self.faults[fault.__name__] += 1
            time.sleep(max(0, next_round - time.monotonic()))
            self.sample_memory()
        return job_ids

    def wait_for_empty_queue(self):
        """Keeps the faults in step with the work. Jobs that are stuck are counted later."""
        self._wait_for("SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM jobs WHERE finished_at IS NULL)")

    def wait_for_helper(self, job_id):
        """So that the fault strikes a job that is shared, unless that ends first."""
        shared_or_ended = """
            SELECT 1 FROM finished_parts WHERE job_id = :id AND by_helper
            UNION SELECT 1 FROM jobs WHERE id = :id AND finished_at IS NOT NULL"""
        self._wait_for(shared_or_ended, id=job_id)

    def _wait_for(self, any_row, **parameters):
        """Each look opens a connection, so more of them would take the workers' cores."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.service.query(any_row, **parameters) and time.monotonic() < deadline:
            time.sleep(0.25)

    def victim(self):
        """A doomed worker, in the middle of a job or a part if one can be caught at it."""

        def busy():
            rows = self.service.query(
                """SELECT worker FROM jobs WHERE status = 'running'
                   UNION SELECT worker FROM job_parts WHERE status = 'running'"""
            )
            pids = {int(name.rpartition(":")[2]) for (name,) in rows}
            return [worker for worker in self.doomed_workers if worker.pid in pids]

        with contextlib.suppress(TimeoutError):
            return self.random.choice(wait_until(busy, "a busy worker", timeout=1))
        return self.random.choice(self.doomed_workers)

    def kill_child(self):
        training_child(self.victim()).kill()

    def kill_worker(self):
        kill_and_restart(self.victim())

    def kill_api(self):
        kill_and_restart(self.doomed_api)

    def kill_redis(self):
        kill_and_restart(self.service.redis)

    def freeze_worker(self):
        worker = self.victim()
        worker.freeze()
        time.sleep(LEASE_SECONDS + 1)
        worker.resume()

    def restart_postgres(self):
        self.service.postgres.stop()
        self.service.postgres.start()

    def sample_memory(self):
        spared = {"API": self.api.tree()[0], "worker": self.worker.tree()[0]}
        for name, process in (spared | {"training child": training_child(self.worker)}).items():
            self.memory[name].append(process.memory_info().rss / 2**20)


def kill_and_restart(process):
    process.kill()
    process.spawn()


def job_problems(soak, job_ids, whole):
    service, api = soak.service, soak.api
    soak.wait_for_empty_queue()
    stored = {job_id for (job_id,) in service.query("SELECT job_id FROM report_jobs")}
    jobs = [get_job(api, job_id) for job_id in job_ids if job_id in stored]
    succeeded = [job["id"] for job in jobs if job["status"] == "succeeded"]
    failed = collections.Counter(job["error"]["code"] for job in jobs if job["error"])
    attempts = collections.Counter(job["attempt"] for job in jobs)
    print(f"Succeeded: {len(succeeded)} of {len(job_ids)}. Failed: {dict(failed)}")
    print(f"Jobs by kind: {dict(collections.Counter(map(soak.kinds.get, job_ids)))}")
    print(f"Jobs by number of attempts: {dict(sorted(attempts.items()))}")
    return {
        "lost": len(job_ids) - len(jobs),
        "stuck": sum(job["finished_at"] is None for job in jobs),
        "failed before a third attempt": sum(
            job["status"] == "failed" and job["attempt"] < 3 for job in jobs
        ),
        "with doubled, missing or different results": sum(
            settled_outcome(service, api, job_id) != whole[soak.kinds[job_id]]
            for job_id in succeeded
        ),
        **part_problems(service, job_ids),
        **round_problems(soak),
    }


def part_problems(service, job_ids):
    finished = service.query("SELECT * FROM finished_parts WHERE job_id = ANY(:ids)", ids=job_ids)
    helped = [part.job_id for part in finished if part.by_helper]
    print(f"Parts: {len(finished)}, of which helpers did {len(helped)} in {len(set(helped))} jobs")
    return {
        "parts finished twice": len(finished) - len({part[:2] for part in finished}),
        "no part done by a helper": not helped,
        "parts left behind": parts_left_behind(service),
    }


def parts_left_behind(service):
    def count():
        folders = list(service.data_dir.glob("files/parts/*"))
        return len(folders) + len(service.query("SELECT 1 FROM job_parts"))

    with contextlib.suppress(TimeoutError):
        wait_until(lambda: not count(), "the sweeper", timeout=10)
    return count()


def round_problems(soak):
    started = [job_id for job_id, kind in soak.kinds.items() if kind == "round"]
    rounds = soak.project.items("/rounds")
    latest = [each["job_id"] for each in rounds if each["status"] == "succeeded"][-1]
    return {
        "rounds lost, doubled or out of order": [each["job_id"] for each in rounds] != started,
        "project not at its latest round": soak.project.state()["current_job_id"] != latest,
    }


def growing_processes(memory):
    """Compares the last quarter of the run with the second; the first is warm-up."""
    growing = 0
    for name, samples in memory.items():
        quarter = max(1, len(samples) // 4)
        early, late = max(samples[: 2 * quarter][-quarter:]), max(samples[-quarter:])
        print(f"Memory of the spared {name}: {early:.0f} MiB early, {late:.0f} MiB late")
        growing += late > ALLOWED_MEMORY_GROWTH * early
    return growing


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1000)
    parser.add_argument("--seconds-between-faults", type=float, default=5)
    options = parser.parse_args()
    settings = {"lease_seconds": LEASE_SECONDS, "sweep_seconds": 0.5, "split_nodes": SPLIT_NODES}
    with (
        tempfile.TemporaryDirectory() as folder,
        cluster(Path(folder), **settings) as service,
    ):
        soak = Soak(service, options.seconds_between_faults)
        whole = {kind: settled_outcome(service, soak.api, soak.submit(kind)) for kind in set(KINDS)}
        start = time.monotonic()
        job_ids = soak.run(options.jobs)
        print(f"{soak.faults.total()} faults in {time.monotonic() - start:.0f} s: {soak.faults}")
        problems = job_problems(soak, job_ids, whole)
        problems["processes whose memory grew"] = growing_processes(soak.memory)
    print(f"Problems: {problems}")
    sys.exit(any(problems.values()))


if __name__ == "__main__":
    main()
