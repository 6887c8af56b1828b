"""The summary, the plots and the report of a run with several objectives."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import samea
from samea import plot

CORNERS = np.array([[0, 0], [1, 0], [0, 1], [1, 1], [0.5, 0.2]])


def run(count, max_evals=25, **options):
    def distances(x):
        return {f"<d{place}>": np.sum((x - corner) ** 2) for place, corner in enumerate(CORNERS)}

    names = [f"<d{place}>" for place in range(count)]
    return samea.optimize(distances, [(-1, 2)] * 2, objective=names, max_evals=max_evals, seed=1, **options)


def line(figure, label):
    return next(own for own in figure.axes[0].lines if own.get_label() == label)


@pytest.fixture(scope="module")
def result():
    return run(2)


def test_two_and_three_objectives_are_a_scatter(result):
    assert line(plot.front(result, Figure()), "front").get_xydata().tolist() == [[*t.value] for t in result.front]
    three = run(3)
    assert np.ravel(line(plot.front(three, Figure()), "balanced pick").get_data_3d()).tolist() == [*three.fun]


def test_more_are_parallel_coordinates():
    five = run(5)
    assert len(plot.front(five, Figure()).axes[0].lines) == len(five.front) + 1
    assert 0 < line(plot.convergence(five, Figure()), "front so far").get_ydata()[-1] < 1


def test_convergence_is_by_hypervolume(result):
    volumes = line(plot.convergence(result, Figure()), "front so far").get_ydata()
    assert (np.diff(volumes) >= 0).all()
    assert volumes[-1] == pytest.approx((1.21 - 1 / 6) / 1.21, abs=0.05)


def test_the_summary_lists_the_front_and_knows_when_it_has_settled(result):
    summary = samea.summarize(result)
    assert [member["trial"] for member in summary.front] == [trial.id for trial in result.front]
    assert f"{result.best.id} *" in str(summary)
    assert "% of the hypervolume. More evaluations are likely to help" in str(samea.summarize(run(2, 10)))
    assert samea.summarize(run(2, 120)).improving is False
    assert "&lt;d0&gt;" in result._repr_html_()


@pytest.mark.parametrize("options", [{}, {"noisy": True}, {"subject_to": {"<d4>": (None, -1)}}, {"max_evals": 1}])
def test_the_report_shows_the_front(options, tmp_path):
    result = run(2, **{"max_evals": 12} | options)
    samea.write_report(result, tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "The trade-off" in page and "<d0>" not in page
    assert ("balanced pick)" in page) == ("subject_to" not in options) == ("The front is empty" not in page)


@pytest.mark.parametrize("view", [samea.explain, plot.slices, samea.compare_surrogates])
def test_views_of_one_objective_say_how_to_get_one(result, view):
    with pytest.raises(ValueError, match=r"takes one objective.*samea\.load"):
        view(result)
