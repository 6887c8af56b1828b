import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import samea
from samea import Outcome
from samea.analysis.plots import style


def drawn(axes):
    return {line.get_label(): line.get_xydata().tolist() for line in axes.lines}


def test_convergence_marks_gains_failures_and_infeasible_trials(told):
    outcomes = [Outcome(5, [0]), None, Outcome(1, [1]), Outcome(3, [0]), Outcome(4, [0])]
    lines = drawn(samea.plot.convergence(told(outcomes, x0=[0.5]), Figure()).axes[0])
    assert lines["best so far"] == [[1, 5], [4, 3], [5, 3]]
    assert (lines["gain: x0"], lines["gain: initial"]) == ([[1, 5]], [[4, 3]])
    assert lines["infeasible"] == [[3, 1]]
    assert [count for count, _ in lines["failed"]] == [2]


def test_several_runs_share_a_plot_under_their_own_labels(told):
    figure = samea.plot.convergence({"_one": told([1, 2], maximize=True), "two": told([3], maximize=True)}, Figure())
    assert drawn(figure.axes[0])["_one"] == [[1, 1], [2, 2], [2, 2]]
    assert [text.get_text() for text in figure.legends[0].texts[:2]] == ["_one", "two"]


def test_each_free_variable_gets_a_panel_and_names_are_not_formulas(told):
    bounds = {r"$\odd$": samea.Real(1, 100, log=True), "fixed": (1, 1), "kind": samea.Choice([None, (8, 8), "$_$"])}
    result = told([7], bounds, x0={r"$\odd$": 10, "fixed": 1, "kind": (8, 8)})
    figure = samea.plot.variables(result, figure=Figure())
    figure.savefig(io.BytesIO(), format="svg")
    assert [drawn(axes)["best"] for axes in figure.axes] == [[[10, 7]], [[1, 7]]]
    assert [axes.get_xscale() for axes in figure.axes] == ["log", "linear"]


@pytest.mark.parametrize("offset", [1, -5])
def test_a_huge_penalty_does_not_flatten_the_picture(told, offset):
    figure = samea.plot.convergence(told([*[1e300] * 9, 1e20, *range(offset, offset + 20)]), Figure())
    figure.savefig(io.BytesIO(), format="svg")
    low, high = figure.axes[0].get_ylim()
    assert low < offset < high < 30
    assert "off the scale" in figure.axes[0].get_ylabel()


@pytest.mark.parametrize("outcomes", [[], [None], [2, 2], [1e-300, 1e300]])
def test_a_run_with_little_to_show_still_draws(told, outcomes):
    picture = io.BytesIO()
    samea.plot.convergence(told(outcomes), Figure()).savefig(picture, format="svg")
    assert b"evaluations" in picture.getvalue()


def test_a_marker_means_the_same_in_every_picture(told):
    def looks(result):
        lines = samea.plot.convergence(result, Figure()).axes[0].lines
        return {line.get_label(): (line.get_marker(), line.get_color()) for line in lines}

    assert looks(told([2, 1], x0=[0.5]))["gain: initial"] == looks(told([2, 1]))["gain: initial"]
    assert len({*style.ORIGINS.values(), style.OTHER_ORIGIN}) == len(style.ORIGINS) + 1


def test_a_slice_follows_the_function_and_its_band_holds_it(calibration, fitted):
    result = fitted()
    (axes,) = samea.plot.slices(result, ["rate"], Figure()).axes

    def misfit(rate):
        return np.square((calibration.simulate(result.x | {"rate": rate}) - calibration.observed) / 0.05).sum()

    line = np.array([point for point in drawn(axes)["model"] if 0.5 < point[0] < 1])
    assert line[:, 1] == pytest.approx([misfit(rate) for rate in line[:, 0]], rel=0.1)
    band = pd.DataFrame(axes.collections[0].get_paths()[0].vertices).groupby(0)[1]
    assert np.mean([own.min() - 1 <= misfit(rate) <= own.max() + 1 for rate, own in band]) > 0.7


def test_a_fit_shows_outputs_observations_and_weighted_residuals(told):
    objective = samea.LeastSquares({"curve": [1, np.nan, 3], "peak": 7}, sigma={"curve": 0.5, "peak": 1})
    result = told([{"curve": [2, 2, 2], "peak": 4, "unused": 0}], objective=objective)
    curve, residuals, peak, _ = (drawn(axes) for axes in samea.plot.fit(result, Figure()).axes)
    assert (peak["observed"], peak["fit"]) == ([[0, 7]], [[0, 4]])
    assert curve["fit"] == [[0, 2], [1, 2], [2, 2]]
    assert residuals["fit less observed"][::2] == [[0, 2], [2, -2]]
    with pytest.raises(ValueError, match="LeastSquares"):
        samea.plot.fit(told([1]))
