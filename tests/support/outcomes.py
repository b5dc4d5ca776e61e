"""What "ended once, with whole results" means."""

from dataclasses import dataclass

from tests.support.labelling import answer, download, submit, wait_for_job
from tests.support.processes import wait_until


@dataclass(frozen=True)
class Outcome:
    """All that a job leaves behind. On a CPU, every run of one spec must leave the same."""

    labels: str
    expanded: str
    metrics: dict
    label_rows: int
    score_rows: int
    result_folders: int

    @classmethod
    def of(cls, deployment, api, job_id):
        """Rows and folders are counted over all attempts, so leftovers show."""
        [(label_rows, score_rows)] = deployment.query(
            """SELECT (SELECT count(*) FROM label_rows WHERE job_seq = jobs.seq),
                      (SELECT count(*) FROM stage_scores WHERE job_id = jobs.id)
               FROM jobs WHERE id = :id""",
            id=job_id,
        )
        return cls(
            download(api, job_id),
            download(api, job_id, "expanded"),
            answer(api.client.get(f"/v1/jobs/{job_id}/metrics")),
            label_rows,
            score_rows,
            len(list(deployment.data_dir.glob(f"files/results/{job_id}.*"))),
        )


def settled_outcome(deployment, api, job_id):
    """The outcome of a job that must succeed, once what dead attempts left has been cleared."""
    job = wait_for_job(api, job_id)
    assert job["status"] == "succeeded", job
    wait_until(
        lambda: not deployment.query("SELECT 1 FROM scraps WHERE work_id = :id", id=job_id),
        "the sweeper",
    )
    return Outcome.of(deployment, api, job_id)


def undisturbed_outcome(deployment, api, dataset_id, spec):
    return settled_outcome(deployment, api, submit(api, dataset_id, spec))


def attempts_and_failures(deployment, job_id):
    [row] = deployment.query("SELECT attempt, failures FROM jobs WHERE id = :id", id=job_id)
    return tuple(row)
