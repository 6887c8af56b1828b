"""The other optimisers, by key."""

from functools import partial

from benchmarks.solvers import continuous, fronts, mixed, residuals
from benchmarks.solvers.solver import Solver
from benchmarks.solvers.task import once, with_restarts

LENIENCE = 1e-6  # SciPy's solvers close in on a constraint from outside.

_PEERS = [
    Solver("SLSQP", "slsqp", partial(with_restarts, continuous.slsqp), "scipy", lenience=LENIENCE),
    Solver("lq-CMA-ES", "lq-cma", partial(with_restarts, continuous.lq_cma), "cma"),
    Solver("SLSQP, then lq-CMA-ES", "slsqp+lq", partial(with_restarts, continuous.slsqp_then_lq_cma), "cma"),
    Solver("IPOP-CMA-ES", "ipop-cma", partial(with_restarts, continuous.ipop_cma), "cma"),
    Solver("Dual annealing", "annealing", partial(with_restarts, continuous.dual_annealing), "scipy"),
    Solver("COBYQA", "cobyqa", partial(with_restarts, continuous.cobyqa), "scipy", slow=True, lenience=LENIENCE),
    Solver("PyBADS", "pybads", partial(with_restarts, continuous.pybads), "pybads", slow=True),
    Solver("pySOT DYCORS", "dycors", partial(with_restarts, continuous.dycors), "pySOT", slow=True, reads_budget=True),
    Solver(
        "Nevergrad NgIohTuned",
        "ngioh",
        partial(with_restarts, continuous.ngioh_tuned),
        "nevergrad",
        slow=True,
        reads_budget=True,
    ),
    Solver("DFO-LS", "dfo-ls", partial(with_restarts, residuals.dfo_ls), "dfols"),
    Solver("least_squares", "least-squares", partial(with_restarts, residuals.least_squares), "scipy"),
    Solver("Random sampling", "random", mixed.random_sampling, "numpy"),
    Solver("Optuna TPE", "tpe", mixed.tpe, "optuna"),
    Solver("Optuna GPSampler", "gp-sampler", mixed.gp_sampler, "torch", slow=True),
    Solver("Optuna TPE", "tpe-fronts", fronts.tpe, "optuna"),
    Solver("Optuna GPSampler", "gp-sampler-fronts", fronts.gp_sampler, "torch", slow=True),
    Solver("pymoo NSGA-II", "nsga2", fronts.nsga2, "pymoo"),
    Solver("pycma with integers", "cma-integer", mixed.integer_cma, "cma"),
    Solver("PyBADS, told of noise", "pybads-noisy", partial(once, continuous.noisy_pybads), "pybads"),
    Solver("pycma", "cma-noisy", partial(once, continuous.noisy_cma), "cma"),
    Solver("pycma with NoiseHandler", "cma-handler", partial(once, partial(continuous.noisy_cma, handled=True)), "cma"),
    # Under constraints its count swings twofold with the first radius: these are SciPy's and the best that was found.
    *(
        Solver(
            f"COBYQA, radius {radius}",
            f"cobyqa-{radius}",
            partial(with_restarts, partial(continuous.cobyqa, first_radius=radius, last_radius=1e-6)),
            "scipy",
            lenience=LENIENCE,
        )
        for radius in (1, 3)
    ),
]
PEERS = {peer.key: peer for peer in _PEERS}

# The peers for each kind of problem.
ON_VALUES = ("slsqp", "lq-cma", "slsqp+lq", "ipop-cma", "annealing", "cobyqa", "pybads", "dycors", "ngioh")
ON_RESIDUALS = ("dfo-ls", "least-squares")
ON_CAMPAIGNS = ("gp-sampler", "tpe", "random")
ON_FRONTS = ("gp-sampler-fronts", "tpe-fronts", "nsga2")
ON_INTEGERS = ("tpe", "cma-integer")
ON_NOISE = ("pybads-noisy", "cma-noisy", "cma-handler")
ON_CONSTRAINTS = ("slsqp", "cobyqa-1", "cobyqa-3")
