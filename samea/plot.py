"""Pictures of a run."""

from samea.analysis.plots import convergence, variables

__all__ = ["convergence", "variables"]
