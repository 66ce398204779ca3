"""Several processes, signals, and a real Dask cluster on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from conftest import FACE, PHOTOS, PROGRAM, SCENE, TEST, TRAIN
from threadpoolctl import threadpool_info

from facerec.parallel import executors, workers
from facerec.parallel.workers import Workers


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def test_results_do_not_depend_on_jobs(cli, monkeypatch):
    monkeypatch.setattr(workers, "WORTH_WORKERS", 0)
    started, start = [], executors.start
    monkeypatch.setattr(executors, "start", lambda *given: started.append(given) or start(*given))
    outputs = []
    for jobs in (1, 3):
        cli.ok("train", TRAIN, "-o", "m.npz", "--faces", "detect", "--jobs", jobs)
        outputs.append((Path("m.npz").read_bytes(), cli.ok("classify", "m.npz", TEST, PHOTOS, "--jobs", jobs).out))
    assert outputs[0] == outputs[1]
    assert len(started) == 2


def test_a_small_job_starts_no_workers(cli, model, monkeypatch):
    monkeypatch.setattr(executors, "start", None)
    assert len(cli.rows("classify", model, TEST / "s5", "--jobs", 8)) == 3


def test_the_api_is_safe_in_a_script_with_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"import facerec\nprint('ran')\nprint(len(list(facerec.detect([{str(SCENE)!r}] * 40, jobs=2))))\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("ran\n200\n", "")


@pytest.fixture(params=["fork", "spawn"])
def busy(request, monkeypatch):
    """A long job, and the processes that it has started."""
    monkeypatch.setenv("FACEREC_START_METHOD", request.param)
    command = [*PROGRAM, "detect", *[SCENE] * 2000, "--jobs", "2"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job starts with it ignored
    ) as process:
        wait_for(lambda: any(map(is_worker, psutil.Process(process.pid).children())))
        yield process, psutil.Process(process.pid).children()
        process.kill()


def is_worker(child):
    words = " ".join(child.cmdline())
    return "spawn_main" in words or ("detect" in words and child.num_threads() > 1)


def test_forked_and_spawned_workers_agree(model):
    command = [*PROGRAM, "classify", model, *[SCENE, TEST] * 8, "--jobs", "2"]
    forked, spawned = (
        subprocess.run(command, capture_output=True, check=True, env=os.environ | {"FACEREC_START_METHOD": method})
        for method in ("fork", "spawn")
    )
    assert (forked.stdout, forked.stderr) == (spawned.stdout, b"")


def all_end(children):
    def alive(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return wait_for(lambda: not any(map(alive, children)))


def test_ctrl_c_ends_everything_quietly(busy):
    process, children = busy
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60)[1].strip() == b""
    assert process.returncode == -signal.SIGINT
    assert all_end(children)


def test_a_closed_pipe_ends_everything_quietly(busy):
    process, children = busy
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 141)
    assert all_end(children)


def test_workers_do_not_outlive_a_killed_parent(busy):
    process, children = busy
    process.kill()
    assert all_end(children)


def test_a_dead_worker_is_an_error(busy):
    process, children = busy
    next(filter(is_worker, children)).kill()
    assert process.communicate(timeout=60)[1].startswith(b"Error: a worker stopped")
    assert process.returncode == 1


def test_a_dask_cluster_gives_the_same_rows_and_may_lose_a_worker(model, tmp_path):
    from distributed import Client

    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def dask(*words):
            local = (
                "--scheduler-file",
                file,
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
            )
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *local], cwd=tmp_path, stderr=subprocess.DEVNULL
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", "0")
        address = json.loads(wait_for(lambda: file.exists() and file.read_text()))["address"]
        doomed, _ = (dask("worker", "--no-nanny", "--nthreads", "1") for _ in range(2))
        with Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        command = [*PROGRAM, "classify", model, *["s5", "../photos"] * 12, FACE]
        expected = subprocess.run(command, cwd=TEST, capture_output=True, check=True).stdout
        with subprocess.Popen([*command, "--scheduler", address], cwd=TEST, stdout=subprocess.PIPE) as process:
            first = b"".join(process.stdout.readline() for _ in range(12))
            doomed.kill()
            assert first + process.stdout.read() == expected
        assert process.returncode == 0


def test_a_bad_scheduler_address_is_named(cli, model):
    cli("classify", model, FACE, "--scheduler", "nonsense://127.0.0.1").refused("nonsense://127.0.0.1")


def test_work_on_threads_gives_the_linear_algebra_its_threads_back():
    def slowly(batch):
        time.sleep(0.05 if batch[0].first else 0.2)  # the thread that came first leaves first
        return batch

    before = threadpool_info()
    items = [SimpleNamespace(first=not number, weight=lambda: 1) for number in range(4)]
    assert len(list(Workers(jobs=2).map(slowly, items, batch=1, threads=True))) == 4
    assert threadpool_info() == before
