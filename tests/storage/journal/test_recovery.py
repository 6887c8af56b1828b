import errno
import fcntl
import os
import signal
import subprocess
import time
from functools import partial
from pathlib import Path

import pytest

import samea

BOUNDS = [(-1, 1)] * 2
run = partial(samea.optimize, bounds=BOUNDS, strategy="ga", seed=1, max_evals=20, journal="work/run.jsonl")
optimizer = partial(samea.Optimizer, BOUNDS, strategy="ga", journal="work/run.jsonl")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("work").mkdir()


@pytest.fixture
def no_locks(monkeypatch):
    def unsupported(*arguments):
        raise OSError(errno.ENOSYS, "Function not implemented")

    def no_locks(patch=monkeypatch.setattr):
        patch(fcntl, "flock", unsupported)
        patch(fcntl, "fcntl", unsupported)

    return no_locks


def shell(script):
    subprocess.run(script, shell=True, cwd="work", check=True)


def values(result):
    return [trial.value for trial in result.history]


def run_disturbed_by(script, after):
    def disturb(result):
        if result.nfev == after:
            shell(script)

    result = run(sum, callback=disturb)
    assert result.nfev == 20
    assert values(samea.load("work/run.jsonl")) == values(result)
    return [path.read_bytes() for path in Path("work").glob("run.*.jsonl")]


@pytest.mark.parametrize("after", [4, 20])
@pytest.mark.parametrize(
    "script",
    [
        "cp run.jsonl t; mv t run.jsonl",
        "cp run.jsonl t; cat t > run.jsonl",
        "head -c 500 run.jsonl > t; cat t > run.jsonl",
        "head -n 4 run.jsonl > t; mv t run.jsonl",
        ": > run.jsonl",
        "rm run.jsonl",
        "mv run.jsonl elsewhere",
        "rm -r ../work",
        "touch run.jsonl",
    ],
)
def test_a_journal_that_is_lost_during_a_run_is_written_again(script, after):
    assert run_disturbed_by(script, after) == []


@pytest.mark.parametrize("after", [4, 20])
@pytest.mark.parametrize(
    "script",
    [
        "echo mine > run.jsonl",
        "echo mine > t; mv t run.jsonl",
        "echo mine >> run.jsonl",
        "sed -i s/tell/mine/ run.jsonl",
        "sed s/tell/mine/ run.jsonl > t; touch -r run.jsonl t; cp -p t run.jsonl",
    ],
)
def test_what_something_else_wrote_there_is_set_aside(script, after, caplog):
    (aside,) = run_disturbed_by(script, after)
    assert b"mine" in aside
    assert "run.displaced-1.jsonl" in caplog.text


def test_a_long_journal_is_restored_with_the_trials_of_earlier_runs():
    with optimizer() as first:
        for trial in first.ask(6):
            first.tell(trial, samea.Outcome(1, info="x" * 1_000_000))
    with optimizer() as second:
        shell(": > run.jsonl")
        second.tell(*second.ask(), 2)
    assert values(samea.load("work/run.jsonl")) == [1] * 6 + [2]


def test_the_function_may_change_the_working_directory(tmp_path):
    run(lambda x: os.chdir(tmp_path / "work") or 1)
    assert samea.load(tmp_path / "work/run.jsonl").nfev == 20


@pytest.mark.parametrize("script", ["rm *.lock", "cp run.jsonl t; mv t run.jsonl", "rm run.jsonl", "ln run.jsonl t"])
def test_a_second_run_is_refused_whichever_file_is_lost(script):
    with optimizer() as first:
        shell(script)
        with pytest.raises(samea.JournalError, match="Another run"):
            run(sum, journal="work/t" if script.startswith("ln") else "work/run.jsonl")
        first.tell(*first.ask(), 1)
        shell("rm -f *.lock")
        with pytest.raises(samea.JournalError, match="Another run"):
            run(sum)
    assert values(samea.load("work/run.jsonl")) == [1]


def test_two_runs_keep_all_their_trials_if_both_files_are_lost(caplog):
    with optimizer() as first:
        first.tell(*first.ask(), 1)
        shell("rm *")
        with optimizer() as second:
            second.tell(*second.ask(), 10)
            first.tell(*first.ask(), 2)
            second.tell(*second.ask(), 20)
    assert values(samea.load("work/run.jsonl")) == [10, 20]
    assert values(samea.load("work/run.rescued-1.jsonl")) == [1, 2]
    assert "run.rescued-1.jsonl" in caplog.text


def test_a_killed_run_resumes_on_a_file_system_without_locks(tmp_path, spawn, no_locks):
    def life():
        no_locks(setattr)
        first = optimizer(journal=tmp_path / "work/run.jsonl")
        first.tell(*first.ask(), 1)
        signal.raise_signal(signal.SIGKILL)

    spawn(life).join()
    assert Path("work/run.jsonl.pid.lock").exists()
    no_locks()
    with optimizer() as second:
        assert values(second.result()) == [1]
        with pytest.raises(samea.JournalError, match="Another run"):
            optimizer()
    assert not Path("work/run.jsonl.pid.lock").exists()


def test_the_lock_of_another_machine_is_named(no_locks):
    no_locks()
    Path("work/run.jsonl.pid.lock").write_text("another-node 4000000")
    with pytest.raises(samea.JournalError, match=r"remove .*run\.jsonl\.pid\.lock"):
        run(sum)
    shell("rm run.jsonl.pid.lock")
    assert run(sum).nfev == 20


def test_a_fork_that_outlives_a_killed_run_does_not_hold_its_lock(tmp_path, spawn, eventually):
    def life():
        with optimizer(journal=tmp_path / "work/run.jsonl"):
            if not os.fork():
                (tmp_path / "forked").touch()
                while (tmp_path / "forked").exists():
                    time.sleep(0.01)
                os._exit(0)
            time.sleep(40)

    process = spawn(life)
    eventually(Path("forked").exists)
    process.kill()
    try:
        optimizer(lock_timeout=5).close()
    finally:
        Path("forked").unlink()


def test_a_new_journal_s_folder_is_synced_before_the_first_call(monkeypatch):
    def fsync(descriptor, real=os.fsync):
        synced.append(os.fstat(descriptor).st_ino)
        real(descriptor)

    synced = []
    monkeypatch.setattr(os, "fsync", fsync)
    assert run(lambda x: float(Path("work").stat().st_ino in synced), max_evals=1).fun == 1
