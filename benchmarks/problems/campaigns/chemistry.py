"""Reactions and separations. The models have the usual shapes, and their constants are made up."""

import math
from itertools import pairwise

from scipy.special import expit

from benchmarks.problems.campaigns.campaign import Campaign
from benchmarks.problems.campaigns.shapes import arrhenius, bell, intermediate, saturating
from benchmarks.problems.variables import Settings
from samea import Choice, Real

# Activity, the temperature at which it decays, and the polarity that it likes.
LIGANDS = {"PPh3": (0.5, 85, 0.3), "XPhos": (2.0, 100, 0.7), "SPhos": (3.0, 75, 0.5), "dppf": (0.8, 125, 0.2)}
POLARITIES = {"toluene": 0.1, "dioxane": 0.45, "DMF": 0.85}


def coupling(x: Settings) -> float:
    """Less the yield of a cross-coupling in percent, plus the catalyst's cost."""
    activity, limit, liked = LIGANDS[x["ligand"]]
    alive = expit((limit - x["celsius"]) / 8)
    medium = bell(POLARITIES[x["solvent"]], liked, 0.45) * saturating(x["base"], 1)
    rate = activity * alive * medium * x["catalyst"] * arrhenius(x["celsius"], 80, 60)
    decay = 0.012 * x["base"] ** 2 * arrhenius(x["celsius"], 80, 45)
    return 3 * x["catalyst"] - 100 * intermediate(rate * x["hours"], decay * x["hours"])


COUPLING = Campaign(
    coupling,
    {
        "ligand": Choice(list(LIGANDS)),
        "solvent": Choice(list(POLARITIES)),
        "celsius": Real(30, 140, step=5),
        "hours": Real(0.5, 24, log=True),
        "catalyst": Real(0.1, 5, log=True),
        "base": Real(1, 4, step=0.5),
    },
    budget=60,
    batch=6,
    noise=1.5,
)


def flow_reactor(x: Settings) -> float:
    """The waste for each unit of product, as a log, less a reward for throughput."""
    amine = x["equivalents"] * x["molarity"]
    formed = 1.2 * amine * x["minutes"] * arrhenius(x["celsius"], 70, 35)
    lost = 0.03 * amine * x["minutes"] * arrhenius(x["celsius"], 70, 70)
    product = x["molarity"] * intermediate(formed, lost) + 1e-4
    return math.log((0.3 + x["molarity"] + 0.6 * amine) / product) - 0.25 * math.log(product / x["minutes"])


FLOW_REACTOR = Campaign(
    flow_reactor,
    {"minutes": Real(0.2, 10, log=True), "celsius": Real(30, 150), "equivalents": Real(1, 5), "molarity": Real(0.1, 1)},
    budget=30,
)

COLUMNS = {"C18": (0.0, 1.0), "phenyl": (0.35, 0.9), "C8": (-0.2, 0.85)}  # Affinity for rings, and plates.
# Each solute's log retention in water, its fall with solvent, its pKa and its rings.
SOLUTES = [(2.9, 6.0, 4.2, 1), (3.1, 6.8, 9.0, 0), (3.6, 7.0, 5.5, 2), (3.9, 8.0, 3.4, 1), (3.3, 6.1, 6.6, 0)]


def chromatography(x: Settings) -> float:
    """Less the worst resolution of five peaks, plus a charge for time. Each order of the peaks is a basin."""
    affinity, plates = COLUMNS[x["column"]]
    times = []
    for in_water, slope, pka, rings in SOLUTES:
        neutral = 0.25 + 0.75 / (1 + 10 ** (x["pH"] - pka))
        retention = math.exp(in_water + affinity * rings - slope * x["solvent"] / 100 - 0.015 * (x["celsius"] - 30))
        times.append(1 + neutral * retention)
    times.sort()
    efficiency = 45 * plates / math.sqrt(0.5 + 0.3 * x["flow"] + 0.2 / x["flow"])
    resolution = min(efficiency * (late - early) / (late + early) for early, late in pairwise(times))
    return 0.08 * times[-1] / x["flow"] - resolution


CHROMATOGRAPHY = Campaign(
    chromatography,
    {
        "column": Choice(list(COLUMNS)),
        "solvent": Real(15, 70, step=1),
        "pH": Real(2, 8),
        "celsius": Real(20, 60, step=5),
        "flow": Real(0.4, 2),
    },
    budget=80,
    batch=4,
)

# Solubility at 20 degrees, its growth with each degree, and the purity that the solvent allows.
SOLVENTS = {"ethanol": (40, 0.03, 0.9), "acetone": (90, 0.022, 1.0), "water": (8, 0.04, 0.7), "IPA": (22, 0.038, 0.95)}


def crystallisation(x: Settings) -> float:
    """Less the yield of good crystals in percent, plus a charge for time."""
    solubility, growth, purity = SOLVENTS[x["solvent"]]
    dissolved = min(x["loading"], solubility * math.exp(growth * 45))
    remaining = solubility * math.exp(growth * (x["final"] - 20) - 2.5 * x["antisolvent"]) * (1 + x["antisolvent"])
    recovered = max(dissolved - remaining, 0) / x["loading"]
    fines = saturating((x["cooling"] * (1 + 12 * x["antisolvent"] ** 2)) ** 1.5, 0.3 + 0.5 * x["seeds"])
    hours = (65 - x["final"]) / x["cooling"] / 60
    return 2 * hours + 2 * x["seeds"] - 100 * purity * recovered * (1 - fines)


CRYSTALLISATION = Campaign(
    crystallisation,
    {
        "solvent": Choice(list(SOLVENTS)),
        "loading": Real(20, 300, step=10),
        "final": Real(-5, 30, step=5),
        "cooling": Real(0.05, 2, log=True),
        "antisolvent": Real(0, 0.7),
        "seeds": Real(0, 5, step=0.5),
    },
    budget=50,
    batch=5,
    noise=1.0,
)

# Permittivity, and viscosity at room temperature, of the thin solvent.
DILUENTS = {"DMC": (3.1, 0.59), "EMC": (2.9, 0.65), "DEC": (2.8, 0.75), "MA": (6.7, 0.37)}
SALTS = {"LiPF6": (1.0, 0.9), "LiFSI": (1.1, 0.7), "LiBF4": (0.55, 1.0)}  # Mobility and stability.


def electrolyte(x: Settings) -> float:
    """Less the product of an electrolyte's conductivity and the capacity that it keeps."""
    permittivity, viscosity = DILUENTS[x["diluent"]]
    mobility, stability = SALTS[x["salt"]]
    free_ions = x["molarity"] * saturating(permittivity + 87 * x["carbonate"], 22)
    thickness = viscosity ** (1 - x["carbonate"]) * 1.9 ** x["carbonate"] * math.exp(0.45 * x["molarity"] ** 2)
    film = saturating(x["additive"] + 3 * x["carbonate"], 4 if x["diluent"] == "MA" else 0.8)
    return -20 * mobility * free_ions / thickness * film ** (2 / stability**2) * math.exp(-0.07 * x["additive"])


ELECTROLYTE = Campaign(
    electrolyte,
    {
        "salt": Choice(list(SALTS)),
        "diluent": Choice(list(DILUENTS)),
        "molarity": Real(0.3, 2.5),
        "carbonate": Real(0.05, 0.7),
        "additive": Real(0, 10, step=0.5),
    },
    budget=40,
    batch=4,
    noise=0.08,
)
