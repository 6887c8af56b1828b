import shutil

import numpy as np
import pytest

from benchmarks import records
from benchmarks.compare import jobs_for, kept_scores
from benchmarks.real import REPORT, SIMULATIONS, TUNING
from benchmarks.solvers import PEERS
from benchmarks.suites import Part, Suite


def test_the_parts_share_no_problem_and_no_instance():
    assert len(SIMULATIONS) == len(REPORT) + len(TUNING)
    assert not set(Part.TUNE.instances(100)) & set(Part.REPORT.instances(100))


@pytest.mark.parametrize("name", SIMULATIONS)
def test_instances_differ_and_hold_the_best_point(name):
    record, (first, second) = records.records()[name], (records.real_problem(name, number) for number in (1, 101))
    assert not np.array_equal(first.bounds, second.bounds)
    for problem in (first, second):
        assert np.all((problem.lower <= record.point) & (record.point <= problem.upper))
    assert record.best - 1e-4 <= first.function(np.array(record.point)) < first.targets[10]


@pytest.mark.parametrize("name", SIMULATIONS)
def test_a_simulation_is_finite_at_the_centre_and_corners_of_its_box(name):
    function, bounds = SIMULATIONS[name]
    lower, upper = np.array(bounds, dtype=float).T
    corners = np.where(np.random.default_rng(0).random((10, len(lower))) < 0.5, lower, upper)
    assert np.isfinite([function(x) for x in [lower, upper, (lower + upper) / 2, *corners]]).all()


@pytest.mark.parametrize(
    ("name", "published"), [("pinene", 19.872), ("truss", 5060.85), ("cluster", -16.505384), ("welded-beam", 1.724852)]
)
def test_a_classic_design_has_its_published_optimum(name, published):
    assert SIMULATIONS[name].function(np.array(records.records()[name].point)) == pytest.approx(published, rel=1e-5)


@pytest.fixture
def spare_records(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "RECORDS", shutil.copyfile(records.RECORDS, tmp_path / "records.json"))
    yield
    records.records.cache_clear()


def test_a_run_that_beats_a_record_lowers_it(spare_records):
    records.store("pinene", records.Record(4000, 5000, records.records()["pinene"].point))
    suite = Suite("One", records.real_problem, ["pinene"], 50)
    (job,) = jobs_for(suite, PEERS["cobyqa"], Part.TUNE, 1)
    job.execute()
    kept_scores(suite, [PEERS["cobyqa"]], Part.TUNE, 1)
    records.records.cache_clear()
    assert records.records()["pinene"].best == job.load().best[-1] < 4000
