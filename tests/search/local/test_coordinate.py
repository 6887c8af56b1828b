import numpy as np

from samea.search.local.coordinate import CoordinateSearch, CoordinateTuning
from samea.search.protocol import Proposal

BOTTOM = np.array([0.62, 0.33, 0.48])


def terms(x):
    return 100 * (x - BOTTOM) ** 2 + 10 * (1 - np.cos(20 * np.pi * (x - BOTTOM)))


def test_the_lines_keep_their_true_heights_when_another_search_moves_the_best(bench):
    run = bench(lambda x: terms(x).sum(), [np.full(3, 0.8)])
    lineage = run.lineage()
    search = CoordinateSearch(lineage, CoordinateTuning())
    for _ in range(6):
        run.run(search.step())
    run.run(lineage.evaluate(Proposal(BOTTOM + 1e-3, "other")))
    search.resume()
    for _ in range(3):
        run.run(search.step())

    for gene, profile in search.profiles.items():
        errors = [height - terms(place)[gene] for place, height in profile.items()]
        assert len(errors) > 5
        assert np.ptp(errors) < 1e-9
