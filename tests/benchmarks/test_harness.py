import contextlib
import dataclasses
from functools import partial

import numpy as np
import pytest

from benchmarks.harness import Job, measure, run_jobs
from benchmarks.problems.classics import CLASSICS, SHIFT, classic
from benchmarks.problems.coco import bbob, blend, rounded_bbob
from benchmarks.problems.problem import instance_generator
from benchmarks.solvers import PEERS, Solver, samea_solver, solver_named
from benchmarks.solvers.ours import source_digest

build = partial(classic, dimension=3)


def watched(problem):
    calls = []
    return dataclasses.replace(problem, function=lambda x: calls.append(x) or problem.function(x)), calls


@pytest.mark.parametrize("key", ["slsqp", "cobyqa", "annealing"])
def test_a_peer_starts_at_the_centre_and_spends_exactly_its_budget_inside_the_box(key):
    problem, calls = watched(build("ackley", 1))
    run = measure(PEERS[key], problem, 37, seed=1)
    assert len(calls) == len(run.best) == len(run.own_seconds) == 37
    assert calls[0] == pytest.approx(0)
    assert np.all(np.abs(calls) <= problem.upper)


def test_a_solver_that_swallows_errors_is_stopped_too():
    def stubborn(meter, seed):
        for _ in range(10 * meter.budget):
            with contextlib.suppress(Exception):
                meter.value(meter.problem.lower)

    problem, calls = watched(build("ackley", 1))
    measure(Solver("stubborn", "stubborn", stubborn), problem, 5, seed=1)
    assert len(calls) == 5


def test_a_run_ends_at_the_last_target():
    problem, calls = watched(bbob("f1", 1, dimension=2))
    run = measure(PEERS["slsqp"], problem, 200, seed=1)
    assert len(calls) < 30
    assert len(run.best) == 200
    assert run.best[-1] <= problem.targets[-1] < run.best[len(calls) - 2]


def test_a_kept_run_is_not_made_again_and_serves_smaller_budgets_only():
    job = Job(PEERS["slsqp"], build, "rastrigin", 1, 20)
    run_jobs([job], workers=1)
    broken = dataclasses.replace(PEERS["slsqp"], solve=None)
    run_jobs([Job(broken, build, "rastrigin", 1, 20)], workers=1)
    assert list(Job(broken, build, "rastrigin", 1, 5).load().best) == list(job.load().best[:15])
    assert Job(broken, build, "rastrigin", 1, 21).load() is None
    assert Job(dataclasses.replace(broken, reads_budget=True), build, "rastrigin", 1, 5).load() is None
    assert Job(broken, partial(build, shifted=False), "rastrigin", 1, 20).load() is None


def test_only_a_change_to_the_search_changes_the_key(tmp_path):
    def digest(search, plot):
        for folder, text in [("search", search), ("trials", plot)]:
            (tmp_path / folder).mkdir(exist_ok=True)
            (tmp_path / folder / "module.py").write_text(text)
        return source_digest(tmp_path)

    assert digest("a = 1", "b = 1") == digest("a=1  # One.", "b = 2") != digest("a = 2", "b = 1")
    assert solver_named('{"a": 1, "b": 2}').key == samea_solver({"b": 2, "a": 1}).key != solver_named("auto").key


def test_a_tag_takes_the_place_of_the_source_in_the_key(monkeypatch):
    untagged = samea_solver().key
    monkeypatch.setenv("SAMEA_BENCH_TAG", "before")
    assert samea_solver().key == samea_solver(tag="before").key
    assert len({untagged, samea_solver().key, samea_solver(tag="after").key}) == 3


def test_runs_on_outputs_and_in_batches_are_kept_apart_and_the_value_alone_is_the_plain_run():
    assert len({samea_solver().key, samea_solver(outputs=True).key, samea_solver(batch=4).key}) == 3
    assert solver_named("value:auto", outputs=True).key == samea_solver().key


def test_every_blend_is_another_function():
    blends = [blend(name, instance, dimension=2) for name in ("b1", "b2", "b24") for instance in (1, 2, 101)]
    assert len({each.fingerprint() for each in blends}) == len(blends)


@pytest.mark.parametrize("name", CLASSICS)
def test_a_classic_is_zero_at_its_optimum(name):
    plain, shifted = build(name, 7, shifted=False), build(name, 7)
    optimum = SHIFT * instance_generator(name, 7).uniform(shifted.lower, shifted.upper)
    assert plain.function(np.full(3, CLASSICS[name].solution)) == pytest.approx(0, abs=1e-12)
    assert shifted.function(optimum) == pytest.approx(0, abs=1e-12)
    assert shifted.function(np.zeros(3)) > 0.1


def test_rounding_hides_a_finite_difference():
    exact, rounded = bbob("f1", 1, dimension=2).function, rounded_bbob("f1", 1, dimension=2).function
    here, near = np.zeros(2), np.full(2, 1e-9)
    assert exact(here) != exact(near)
    assert rounded(here) == rounded(near)


@pytest.mark.parametrize("strategy", ["ga", '{"surrogates": ["pr"], "population": 6}'])
def test_samea_runs_by_name_or_mapping_on_an_exact_budget(strategy):
    problem, calls = watched(build("ackley", 1))
    measure(solver_named(strategy), problem, 40, seed=1)
    assert len(calls) == 40
