"""The first evaluations: two along each variable, and a test of whether the variables act apart."""

import numpy as np
from numpy.typing import NDArray

from samea.search.auto.line import parabolas
from samea.search.auto.lineage import Lineage
from samea.search.protocol import Search
from samea.trials.trial import Trial

# How far the two points lie from the start, and by what share that varies.
ARM = 0.22
JITTER = 0.2
# Effects add up if their sum is right to this share.
ADDITIVE = 1e-3


def survey(lineage: Lineage) -> Search[bool]:
    """Improve the lineage one variable at a time, and return whether their effects add up."""
    arms = yield [_arm(lineage, gene) for gene in range(lineage.dimension)]
    places = np.array([[trial.point[gene] for trial in arm] for gene, arm in enumerate(arms)])
    losses = np.array([[trial.loss for trial in arm] for arm in arms])
    if not np.isfinite(losses).all():
        return False
    effects, genes, start = losses - losses[:, 1:2], np.arange(len(arms)), arms[0][1]
    # The worse arms were never the base of another point, so no sum of them is right by construction.
    worse = np.where(effects[:, 0] > effects[:, 2], 0, 2)

    def adds_up(picks: NDArray[np.intp]) -> Search[bool]:
        test, terms = (yield from lineage.evaluate(places[genes, picks], "initial")), effects[genes, picks]
        return bool(abs(test.loss - start.loss - terms.sum()) < ADDITIVE * np.abs(terms).sum())

    # Interactions can cancel by chance, but hardly twice.
    additive = (yield from adds_up(worse)) and (yield from adds_up(np.where(genes % 2, worse, 2 - worse)))
    vertices, bends = parabolas(places.T, effects.T)
    yield from lineage.evaluate(np.where(bends[0] > 0, vertices[0], places[genes, effects.argmin(axis=1)]), "initial")
    return additive


def _arm(lineage: Lineage, gene: int) -> Search[list[Trial]]:
    """The best so far, between two trials that differ from it in one gene."""
    base = lineage.best
    offsets = ARM * lineage.rng.uniform(1 - JITTER, 1 + JITTER, 2) * (-1, 1)
    outside = np.abs(base.point[gene] + offsets - 0.5) > 0.5
    offsets[outside] *= -2
    points = base.point + np.outer(offsets, np.arange(len(base.point)) == gene)
    below, above = yield [lineage.evaluate(point, "initial") for point in points]
    return [below, base, above]
