"""A real cluster: a scheduler and two workers, each a process of its own."""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from distributed import Client

from ecs_keep import playtest
from tests.playtests.test_command import rows_in


@pytest.fixture
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("cluster")
    with contextlib.ExitStack() as stack:

        def start(role, *words):
            program = [sys.executable, "-m", f"distributed.cli.dask_{role}", *words]
            options = "--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", "scheduler.json"
            environment = {name: text for name, text in os.environ.items() if name != "PYTHONPATH"}
            process = subprocess.Popen(
                [*program, *options], cwd=home, env=environment, stderr=subprocess.DEVNULL
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        client = stack.enter_context(
            Client(scheduler_file=home / "scheduler.json", timeout=120, set_as_default=False)
        )
        client.wait_for_workers(2, timeout=120)
        yield client, workers, json.loads((home / "scheduler.json").read_text())["address"]


def test_rows_are_the_same_with_no_shared_folder_and_a_worker_killed(game, cluster, command):
    client, workers, address = cluster
    folder = Path(game.__file__).parent
    arguments = game.build, range(20), 60, {"fault": ["slow", "raise"]}, game.score
    here = playtest(*arguments, workers=0)
    words = "playtest", game.__file__, "--seeds", 4, "--steps", 30, "--out"
    assert command(*words, "here.csv", "--workers", 0).status == 0
    assert command(*words, "there.csv", "--dask", address).status == 0
    assert rows_in("there.csv") == rows_in("here.csv")

    class Saboteur:
        """Takes the game's folder away before the first task, and kills a worker in a later one."""

        def get_executor(self, **options):
            executor = client.get_executor(**options)
            submit = executor.submit

            def submit_late(*task):
                if folder.exists():
                    folder.rename(folder.with_name("gone"))
                return submit(*task)

            executor.submit = submit_late
            return executor

    def kill_a_busy_worker():
        by_pid = {pid: name for name, pid in client.run(os.getpid).items()}
        while not (is_over.is_set() or client.processing()[by_pid[workers[0].pid]]):
            time.sleep(0.01)
        time.sleep(0.5)
        workers[0].kill()
        killed_in_time.append(not is_over.is_set())

    is_over, killed_in_time = threading.Event(), []
    killer = threading.Thread(target=kill_a_busy_worker)
    killer.start()
    try:
        there = playtest(*arguments, executor=Saboteur())
    finally:
        is_over.set()
        killer.join()
    assert killed_in_time == [True]
    assert not folder.exists()
    assert there == here
