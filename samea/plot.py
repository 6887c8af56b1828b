"""Pictures of a run."""

from samea.analysis.plots.fit import fit
from samea.analysis.plots.front import front
from samea.analysis.plots.run import convergence, variables
from samea.analysis.plots.slices import slices

__all__ = ["convergence", "fit", "front", "slices", "variables"]
