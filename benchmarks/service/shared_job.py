"""One `auto` job on one one-core worker, on two, and on two of which the leader is killed.

It exits with 1 if the labels differ, if two workers are less than 1.6 times as fast as one, or if
the kill costs more than a third.
"""

import argparse
import contextlib
import os
import sys
import time

from benchmarks.data.planted_graph import planted_graph
from benchmarks.reporting import table
from benchmarks.service.harness import wait_for_success, working_folder
from tests.support.cluster import cluster, worker_of
from tests.support.labelling import PATIENCE_SECONDS, answer, download, get_job, submit
from tests.support.processes import wait_until
from tests.support.service import GRAPHLABEL

LEAST_SPEED_UP, MOST_COST_OF_KILL = 1.6, 1 / 3
WARM_UP_NODES = 500
# The progress at which only the quick linear candidates are left.
LATEST_KILL = 0.72


def upload(api, folder, nodes):
    with contextlib.ExitStack() as opened:
        files = planted_graph(nodes).write(folder)
        parts = {part: opened.enter_context(path.open("rb")) for part, path in files.items()}
        return answer(api.client.post("/v1/datasets", files=parts))["id"]


def start_worker(service, core):
    service.program = ("taskset", "--cpu-list", str(core), GRAPHLABEL)
    return service.worker()


def timed_job(service, api, dataset_id, spec, kill_after=None):
    """The seconds from its submission to its end, its attempts, and its labels."""
    start = time.monotonic()
    job_id = submit(api, dataset_id, spec)
    if kill_after is not None:
        # This run may be quicker than the one that was timed, and must not end first.
        while time.monotonic() - start < kill_after:
            if get_job(api, job_id)["progress"]["fraction"] >= LATEST_KILL:
                break
            time.sleep(0.2)
        worker_of(service, job_id).kill()
        print(f"The leader was killed after {time.monotonic() - start:.1f} s.")
    job = wait_for_success(api, job_id)
    return time.monotonic() - start, job["attempt"], download(api, job_id)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=30_000)
    parser.add_argument("--effort", default="balanced")
    parser.add_argument("--lease-seconds", type=float, default=3)
    parser.add_argument("--kill-at", type=float, default=0.85, help="of the time on two workers")
    options = parser.parse_args()
    spec = {"effort": options.effort}
    settings = {"lease_seconds": options.lease_seconds, "sweep_seconds": 0.5}
    with working_folder() as folder, cluster(folder, split_nodes=1, **settings) as service:
        api = service.serve()
        workers = [start_worker(service, core) for core in sorted(os.sched_getaffinity(0))[:2]]
        small, large = (upload(api, folder, nodes) for nodes in (WARM_UP_NODES, options.nodes))
        wait_until(
            lambda: all("worker_ready" in each.log for each in workers), "workers", PATIENCE_SECONDS
        )
        timed_job(service, api, small, spec)
        two = timed_job(service, api, large, spec)
        killed = timed_job(service, api, large, spec, kill_after=options.kill_at * two[0])
        one = timed_job(service, api, large, spec)

    assert killed[1] == 2, "The job ended before its leader was killed."
    runs = {"one worker": one, "two workers": two, "two, and the leader is killed": killed}
    rows = [[name, f"{seconds:.1f}", attempts] for name, (seconds, attempts, _) in runs.items()]
    print(table(["", "seconds", "attempts"], rows))
    speed_up, cost, same = one[0] / two[0], killed[0] / two[0] - 1, one[2] == two[2] == killed[2]
    print(f"Speed-up: {speed_up:.2f}. Cost of the kill: {cost:.0%}. Same labels: {same}")
    sys.exit(not same or speed_up < LEAST_SPEED_UP or cost > MOST_COST_OF_KILL)


if __name__ == "__main__":
    main()
