import shutil

import numpy as np
import pytest

from benchmarks.compare import jobs_for, kept_scores
from benchmarks.find_records import search
from benchmarks.problems import campaigns, least_squares, real, records
from benchmarks.problems.instances import campaign, simulated
from benchmarks.problems.records import SIMULATIONS
from benchmarks.problems.variables import settings_at
from benchmarks.solvers import PEERS
from benchmarks.suites import Part, Suite
from samea import Choice


def test_the_parts_share_no_problem_and_no_instance():
    groups = [part for source in (real, least_squares, campaigns) for part in (source.REPORT, source.TUNING)]
    names = [name for group in [*groups, campaigns.MODELS] for name in group]
    assert sorted(names) == sorted(records.records())
    assert not set(Part.TUNE.instances(100)) & set(Part.REPORT.instances(100))


@pytest.mark.parametrize("name", SIMULATIONS)
def test_instances_differ_and_hold_the_best_point(name):
    record = records.records()[name]
    first, second = (simulated(name, number) for number in (1, 101))
    assert not np.array_equal(first.bounds, second.bounds)
    for problem in (first, second):
        assert np.all((problem.lower <= record.point) & (record.point <= problem.upper))
    assert record.at(-1e-6) <= first.function(np.array(record.point)) < first.targets[10]


@pytest.mark.parametrize("name", campaigns.CAMPAIGNS)
def test_a_campaign_holds_its_best_settings_in_every_instance(name):
    record = records.records()[name]
    best = settings_at(campaigns.CAMPAIGNS[name].variables, record.point)
    first, second = (campaign(name, number) for number in (1, 101))
    assert first.variables != second.variables
    for label, variable in [*first.variables.items(), *second.variables.items()]:
        if isinstance(variable, Choice):
            assert best[label] in variable.options
        else:
            assert variable.value(variable.level(best[label])) == pytest.approx(best[label])
    assert record.at(-0.01) <= first.function(best) < record.typical


@pytest.mark.parametrize("name", SIMULATIONS)
def test_a_simulation_is_finite_all_over_its_box_and_its_formula_on_wrong_outputs(name):
    simulation = SIMULATIONS[name]
    generator = np.random.default_rng(0)
    lower, upper = np.array(simulation.bounds, dtype=float).T
    corners = np.where(generator.random((10, len(lower))) < 0.5, lower, upper)
    for x in [lower, upper, (lower + upper) / 2, *corners]:
        outputs = simulation.simulate(x)
        assert np.isfinite(simulation.formula(outputs, x))
        assert np.isfinite(simulation.formula(generator.normal(0, 100, outputs.shape), x))


PUBLISHED = {
    "pinene": 19.872,
    "truss": 5060.85,
    "cluster": -16.505384,
    "welded-beam": 1.724852,
    "gearbox": 2994.471,
    "coil-spring": 0.0126652,
    "jennrich-sampson": 124.362,
    "watson": 2.28767e-3,
    "penalty": 7.08765e-5,
    "brown-dennis": 85822.2,
    "chebyquad": 3.51687e-3,
}


@pytest.mark.parametrize("name", PUBLISHED | least_squares.equations.REPORT | least_squares.equations.TUNING)
def test_a_classic_has_its_published_optimum(name):
    found = SIMULATIONS[name].function(np.array(records.records()[name].point))
    assert found == pytest.approx(PUBLISHED.get(name, 0), rel=1e-5)


@pytest.mark.parametrize("name", ["beale", "flow-reactor"])
def test_the_search_for_records_finds_one_again(name):
    found = search(name, effort=300, seed=5)
    known = records.records()[name]
    assert found.typical == pytest.approx(known.typical)
    assert found.best <= records.targets(name)[-1]


@pytest.fixture
def spare_records(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "RECORDS", shutil.copyfile(records.RECORDS, tmp_path / "records.json"))
    yield
    records.records.cache_clear()


def test_a_run_that_beats_a_record_lowers_it(spare_records):
    records.store("pinene", records.Record(4000, 5000, records.records()["pinene"].point))
    suite = Suite("One", simulated, ["pinene"], 50)
    (job,) = jobs_for(suite, PEERS["cobyqa"], Part.TUNE, 1)
    job.execute()
    kept_scores(suite, [PEERS["cobyqa"]], Part.TUNE, 1)
    records.records.cache_clear()
    assert records.records()["pinene"].best == job.load().best[-1] < 4000
