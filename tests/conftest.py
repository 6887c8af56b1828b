import pytest

import samea


@pytest.fixture
def told():
    """Makes the result of a run whose trials gave these outcomes, at the points `x0` if there are any."""

    def told(outcomes, bounds=((0, 1),), **options):
        optimizer = samea.Optimizer(bounds, strategy="ga", seed=0, **options)
        for outcome in outcomes:
            optimizer.tell(*optimizer.ask(), outcome, seconds=60)
        return optimizer.result()

    return told
