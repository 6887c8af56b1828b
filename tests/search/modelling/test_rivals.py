import numpy as np
import pytest

from samea import LeastSquares

CENTRE = np.full(2, 0.5)
POINTS = np.random.default_rng(0).random((45, 2))


def spinning(x):
    """Outputs that turn quickly, while the sum of their squares is a bowl."""
    angle = 300 * x[0] + 170 * x[1]
    return np.sqrt(0.1 + x @ x) * np.array([np.cos(angle), np.sin(angle)])


def valley(x):
    return np.array([10 * (x[1] - x[0] ** 2), 1 - x[0]])


@pytest.mark.parametrize(("function", "on_outputs"), [(spinning, False), (valley, True)])
@pytest.mark.parametrize("objective", [LeastSquares(), lambda y, x: y @ y], ids=["squares", "formula"])
def test_the_model_that_predicts_better_leads(bench, function, on_outputs, objective):
    run = bench(function, POINTS[:5], objective=objective)
    forecast = run.fitted(run.parts.forecast(), CENTRE)
    assert forecast.loss.on_outputs
    for point in POINTS[5:]:
        run.evaluate(point)
        run.fitted(forecast, CENTRE)

    model, point = forecast.loss, np.array([0.45, 0.55])
    assert model.on_outputs == on_outputs
    assert model.warp.invert(model.value(point)) == pytest.approx(run.evaluate(point).loss, rel=0.05)
