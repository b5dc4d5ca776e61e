"""The rows and files of a job's parts."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from graphlabel.store.queue.capacity import Capacity
from graphlabel.store.queue.claims import Publication, Queue
from tests.support.stored import SPEC, count, running_job, save, upload

NAMES = [f"part {number}" for number in range(4)]
RESULT = {"scores": [np.eye(2, dtype=np.float32)], "spread": 0.1, "curve": None}


def offered(store, on_gpu=False):
    store.parts.offer(leader := running_job(store), NAMES, on_gpu)
    return leader


def take(store, holder, leader, most=1):
    return store.parts.claim(holder, leader.work_id, NAMES, most)


def finish(store, part):
    store.parts.write(part, RESULT)
    return store.queue.publish(part, Publication(), 1)


def test_each_part_is_claimed_once_and_seats_only_while_one_waits(store):
    leader = offered(store)
    store.parts.offer(leader, NAMES, on_gpu=False)
    holders = [leader, *(store.queue.claim("helper").attempt for _ in range(2))]
    with ThreadPoolExecutor(6) as pool:
        claims = list(pool.map(lambda holder: take(store, holder, leader), holders * 2))

    assert sorted(name for claim in claims for name in claim) == NAMES
    assert count(store, "job_seats") == 3
    assert store.queue.claim("late") is None


def test_a_lost_helper_frees_what_it_had_not_finished_and_then_changes_nothing(store):
    leader, seat = offered(store), store.queue.claim("helper").attempt
    done, lost = take(store, seat, leader, most=2).values()
    assert finish(store, done)
    Queue(store.database, -1, store.jobs.run_end_hooks).renew(seat, "training", 0.5)
    assert store.queue.requeue_expired() == [seat.work_id]

    assert take(store, seat, leader) == {}
    assert list(take(store, leader, leader, most=9)) == NAMES[1:]
    assert not finish(store, lost)
    store.leftovers.clear()
    assert store.files.names_in("parts") == [done.name]
    np.testing.assert_equal(store.parts.read(done), RESULT)
    assert store.jobs.get(leader.work_id).status == "running"


@pytest.mark.parametrize("ending", ["succeeded", "canceled", "failed"])
def test_parts_go_when_their_job_ends(store, ending):
    leader, seat = offered(store), store.queue.claim("helper").attempt
    finish(store, *take(store, leader, leader).values())
    store.parts.write(*take(store, seat, leader).values(), RESULT)
    {
        "succeeded": lambda: store.queue.publish(leader, save(store, leader), 1),
        "canceled": lambda: store.jobs.cancel(leader.work_id),
        "failed": lambda: store.queue.fail(leader, "time_limit", "Too long."),
    }[ending]()

    store.leftovers.clear()
    assert (count(store, "job_parts"), store.files.names_in("parts")) == (0, [])
    assert store.queue.renew(seat, "training", 0.5) == (ending == "succeeded")
    store.jobs.delete(leader.work_id)
    assert (count(store, "job_seats"), count(store, "scraps")) == (0, 0)


def test_a_helper_has_the_leaders_kind_of_device_room_and_nothing_more_urgent(embedded_store):
    store, card = embedded_store, Capacity(2**40, gpu_memory=2**40)
    offered(store, on_gpu=True)
    assert store.queue.claim("cpu", Capacity(2**40)) is None
    assert store.queue.claim("small card", Capacity(2**40, gpu_memory=1)) is None
    store.jobs.submit_with_dataset(upload(), SPEC)
    assert [store.queue.claim("gpu", card).helps for _ in range(2)] == [False, True]
