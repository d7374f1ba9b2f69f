import itertools
import threading
import time

import pytest
from threadpoolctl import threadpool_info

from strategiclasso.runtime import parallel
from strategiclasso.runtime.errors import InputError
from strategiclasso.runtime.parallel import checkpoint


def test_outcomes_keep_the_order_of_their_tasks():
    def late(task):
        time.sleep(0.002 * (5 - task % 5))
        return task

    with parallel.workers(7):
        assert list(parallel.distribute(late, range(40))) == list(range(40))


def test_tasks_are_drawn_only_a_little_ahead_of_the_caller():
    endless = itertools.count()
    with parallel.workers(2):
        outcomes = parallel.locally(abs, endless)
        assert list(itertools.islice(outcomes, 5)) == [0, 1, 2, 3, 4]
        time.sleep(0.02)
    assert next(endless) <= 5 + 8


def test_a_task_has_one_blas_thread_and_maps_in_its_own_thread():
    def inside(task):
        blas = {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}
        threads = set(parallel.distribute(lambda _: threading.get_ident(), range(4)))
        return blas == {1} and threads == {threading.get_ident()}

    with parallel.workers(2):
        assert all(parallel.locally(inside, range(2)))


def test_a_failure_stops_the_tasks_that_are_running():
    running, stopped, completed = (threading.Event() for _ in range(3))

    def work(task):
        if task == 0:
            running.wait(30)
            raise InputError("no")
        running.set()
        try:
            for _ in range(60_000):
                checkpoint()
                time.sleep(0.001)
            completed.set()
        finally:
            stopped.set()

    with parallel.workers(2), pytest.raises(InputError):
        list(parallel.locally(work, range(2)))
    assert stopped.wait(30) and not completed.is_set()


def test_an_object_that_cannot_travel_gives_one_error():
    lock = threading.Lock()
    with parallel.workers(2), pytest.raises(InputError, match="jobs=1"):
        list(parallel.distribute(lambda task: lock, range(2), processes=True))
