"""A real scheduler and two real workers, on loopback, in a folder without the tests' files."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from distributed import Client

import strategiclasso as sl
from strategiclasso.cli.commands import main
from strategiclasso.runtime import cluster, parallel
from strategiclasso.studies.sweep import study as sweeping
from strategiclasso.studies.sweep.store import Store
from tests.every_command import CALLS, assert_same, on_one_worker, people, small
from tests.processes import python, wait_until

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    quiet = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    shared = *LOOPBACK, "--scheduler-file", folder / "scheduler.json"
    alone = "--no-nanny", "--nthreads", "1", "--local-directory", folder
    with ExitStack() as stack:
        start = lambda *words: stack.enter_context(python("-m", "dask", *words, **quiet))  # noqa: E731
        scheduler = start("scheduler", *shared, "--port", "0")
        workers = [start("worker", *shared, *alone) for _ in range(2)]
        wait_until((folder / "scheduler.json").exists)
        with Client(scheduler_file=str(folder / "scheduler.json"), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield SimpleNamespace(address=address, scheduler=scheduler, workers=workers)


@pytest.mark.parametrize("command", CALLS)
def test_one_worker_several_and_a_cluster_give_identical_numbers(dask, command, monkeypatch):
    sent, packed = [], cluster.packed
    monkeypatch.setattr(cluster, "packed", lambda value: sent.append(value) or packed(value))
    assert_same(on_one_worker(command), CALLS[command](3))
    with sl.cluster(dask.address):
        assert_same(on_one_worker(command), CALLS[command](None))
    assert sent


def test_both_workers_work_and_each_unpacks_the_function_once(dask):
    class Counting:
        calls = 0

        def __call__(self, task):
            self.calls += 1
            calls = self.calls
            time.sleep(0.02)
            return os.getpid(), calls

    with sl.cluster(dask.address):
        outcomes = list(parallel.distribute(Counting(), range(30)))
    assert {pid for pid, _ in outcomes} == {worker.pid for worker in dask.workers}
    assert sum(calls == 1 for _, calls in outcomes) == 2


def test_workers_need_no_table_file(dask, tmp_path, monkeypatch):
    people().to_csv(path := tmp_path / "people.csv", index=False)
    scenario = small(world={"table": {"path": path, "target": "spend"}})
    vary = {"statistician.policy": ["paper", "ebic"]}
    here, computed = sl.sweep(scenario, vary, jobs=1), sweeping.computed
    monkeypatch.setattr(sweeping, "computed", lambda *given: path.unlink() or computed(*given))
    with sl.cluster(dask.address):
        assert_same(here, sl.sweep(scenario, vary))


def negative_policy():
    class Negative(sl.Policy):  # workers cannot import it, as they cannot a notebook's classes
        def choose(self, samples):
            return -1.0

    return Negative()


def test_a_workers_error_and_other_code_are_each_one_error(dask, monkeypatch):
    with sl.cluster(dask.address):
        with pytest.raises(sl.InputError, match="must return a finite λ"):
            sl.check(small(statistician={"policy": negative_policy()}))
        monkeypatch.setattr(cluster, "fingerprint", lambda: "another release")
        with pytest.raises(sl.InputError, match="other strategiclasso code"):
            sl.check(small())


def test_the_option_reaches_the_cluster(dask, tmp_path, monkeypatch):
    def verdict(*words):
        words = "check", "two_point", "--fits", "64", "--json", "--out", tmp_path, *words
        return json.loads(CliRunner().invoke(main, list(map(str, words))).stdout)

    here = verdict()
    monkeypatch.delattr("strategiclasso.game.experiment.Experiment.fits")
    assert verdict("--scheduler", dask.address) == here


def test_an_unreachable_scheduler_is_one_error(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECTING_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(sl.InputError, match="no Dask scheduler answers"), sl.cluster(address):
            pass


@pytest.mark.parametrize("address", ["", None, "tcp://127.0.0.1:port", "pigeon://127.0.0.1:0"])
def test_what_is_no_address_is_refused_and_leaves_no_client_behind(address):
    before = set(threading.enumerate())
    with pytest.raises(sl.InputError, match="address"), sl.cluster(address):
        pass
    assert not [each for each in set(threading.enumerate()) - before if each.name == "IO loop"]


def test_without_dask_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(sl.InputError, match=r"strategiclasso\[cluster\]"), sl.cluster("unused"):
        pass


# The last two tests take the cluster apart.


def test_a_sweep_survives_a_killed_worker(dask, tmp_path, monkeypatch):
    vary, write = {"world.n": range(20, 36)}, Store.write

    def write_and_kill(*given):
        write(*given)
        dask.workers[0].send_signal(signal.SIGKILL)

    monkeypatch.setattr(Store, "write", write_and_kill)
    with sl.cluster(dask.address):
        survived = sl.sweep(small(), vary, store=tmp_path)
    assert dask.workers[0].wait(30) == -signal.SIGKILL
    assert_same(survived, sl.sweep(small(), vary, jobs=1))


def test_a_lost_scheduler_ends_a_sweep_and_keeps_its_cells(dask, tmp_path, monkeypatch):
    write = Store.write
    monkeypatch.setattr(Store, "write", lambda *given: write(*given) or dask.scheduler.kill())
    with pytest.raises(ConnectionError, match="lost the Dask scheduler"), sl.cluster(dask.address):
        sl.sweep(small(), {"world.n": range(20, 60)}, store=tmp_path)
    assert 1 <= len(list(tmp_path.iterdir())) < 40
