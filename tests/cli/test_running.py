import json
import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import samea
from samea.cli.problem import Problem

JOURNAL = Path("work/wing.jsonl")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def test_running_again_resumes_and_options_override_the_file(cli, problem):
    path = problem("max_evals = 4\nstrategy = 'no such'")
    assert "Best value" in cli("run", path, "--strategy", "ga").stdout
    assert "reusing 4 trials" in cli("run", path, "--strategy", "ga", "--max-evals", 6).stderr
    assert samea.load(JOURNAL).nfev == len(list(Path("work/wing.runs").iterdir())) - 1 == 6  # And the check call.


def test_a_changed_template_stops_the_run_unless_the_trials_are_kept(cli, problem):
    path = problem(objective='command = ["cat", "deck"]\ntemplates = ["deck"]', deck="{a}")
    cli("run", path)
    Path("work/deck").write_text("{a}\n")
    refusal = cli("run", path, code=2).stderr
    assert "template deck" in refusal
    assert "--keep-trials" in refusal
    cli("run", path, "--keep-trials")
    cli("run", path)


def test_the_exit_code_tells_an_infeasible_run_from_a_broken_one(cli, problem):
    impossible = 'command = ["echo", "{a}"]\nconstraints.size = { pattern = "(.+)", min = 2 }'
    assert "INFEASIBLE" in cli("run", problem(objective=impossible), code=1).stdout
    broken = problem("max_failures = 2", objective='command = ["sh", "-c", "echo no licence >&2; exit 1", "{a}"]')
    stopped = cli("run", broken, "--journal", "other.jsonl", code=3).stderr
    assert "no licence" in stopped
    assert "Traceback" not in stopped


def test_a_functions_own_error_comes_with_its_traceback(cli, problem):
    path = problem("on_error = 'raise'", objective='function = "model.py:f"', model_py="def f(x): return int('one')")
    assert "int('one')" in cli("run", path, code=3).stderr


def test_an_error_in_a_cheap_constraint_does_not_pass_for_an_infeasible_run(cli, problem):
    path = problem("[[constraints]]\nfunction = 'model.py:g'\nmin = 0", model_py="def g(x): return x['b']")
    assert "KeyError: 'b'" in cli("run", path, code=3).stderr


def test_a_timeout_shows_the_programs_last_words(cli, problem):
    path = problem(objective='command = ["sh", "-c", "echo meshing >&2; sleep 60", "{a}"]')
    cli("run", path, "--timeout", 0.5, "--max-evals", 1, code=1)
    assert samea.load(JOURNAL).history[0].error.endswith("meshing")


def test_workers_find_a_function_and_the_modules_beside_it(spawn, problem):
    files = {"model_py": "import helper\ndef f(x): return helper.os.getpid()", "helper_py": "import os"}
    process = spawn("run", problem(objective='function = "model.py:f"', **files), "--workers", 2)
    assert process.wait() == 0
    assert len({trial.value for trial in samea.load(JOURNAL).history} - {process.pid, None}) == 2


@pytest.mark.parametrize(("number", "send"), [(signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill)])
def test_a_live_run_can_be_shown_and_a_signal_ends_its_programs(cli, spawn, problem, number, send):
    solver = '[ -e "$1/once" ] && { sleep 60 & sleep 1; echo $! > "$1/pid"; wait; }; touch "$1/once"; echo $2'
    path = problem(objective='command = ["sh", "{here}/solver", "{here}", "{a}"]', solver=solver)
    process, pid = spawn("run", path), Path("work/pid")
    wait_until(lambda: pid.exists() and pid.read_text())
    live = json.loads(cli("show", path, "--json").stdout)
    assert (live["evaluations"], live["pending"]) == (1, [1])
    send(process.pid, number)
    assert "Best value" in process.communicate()[0]
    assert process.returncode == 128 + number
    wait_until(lambda: not is_alive(int(pid.read_text())))
    assert [trial.failed for trial in samea.load(JOURNAL).history] == [False]


def test_processes_wait_their_turn_at_the_journal(spawn, problem):
    path = problem()
    with samea.Optimizer({"a": (0, 1)}, journal=JOURNAL) as holder:
        holder.ask(2)
        jobs = [spawn("tell", path, number, 10 + number) for number in range(2)]
        opened = [psutil.Process(job.pid).open_files for job in jobs]
        wait_until(lambda: all(any(file.path.endswith(".jsonl") for file in files()) for files in opened))
        assert samea.load(JOURNAL).nfev == 0
    assert [job.wait() for job in jobs] == [0, 0]
    assert {trial.id: trial.value for trial in samea.load(JOURNAL).history} == {0: 10, 1: 11}


@pytest.mark.parametrize("secret", ["--token=s3cr3tvalue", '--password", "s3cr3tvalue', "https://ann:s3cr3tvalue@host"])
def test_a_secret_in_the_command_reaches_no_file_that_is_shared(cli, problem, secret):
    path = problem("max_evals = 2", objective=f'command = ["sh", "-c", "echo $0 $@ >&2; exit 1", "{secret}", "{{a}}"]')
    cli("run", path, code=1)
    cli("report", path)
    shared = [JOURNAL.read_text(), Path("work/wing.html").read_text(), cli("export", path).stdout]
    for text in [*shared, repr(Problem(path).function())]:
        assert "[hidden]" in text
        assert "s3cr3tvalue" not in text


@pytest.mark.parametrize("command", ['"sh", "-c", "cat {here}/level # {a}"', '"sh", "run"'])
def test_a_change_that_the_definition_cannot_see_stops_the_run(cli, problem, command):
    path = problem(objective=f'command = [{command}]\ntemplates = ["run"]', level="2", run="cat {here}/level # {a}")
    cli("run", path)
    Path("work/level").write_text("7")
    ended = cli("run", path, "--max-evals", 6, code=2)
    assert "--keep-trials" in ended.stderr
    assert not ended.stdout
    assert {trial.value for trial in samea.load(JOURNAL).history} == {2}


def test_a_changed_command_is_shown_before_and_after(cli, problem):
    cli("run", problem(objective='command = ["sh", "-c", "echo {a}", "coarse"]'))
    refusal = cli("run", problem(objective='command = ["sh", "-c", "echo {a}", "fine"]'), code=2).stderr
    assert refusal.index("coarse") < refusal.index("fine")
