"""Cultures and assays. The models have the usual shapes, and their constants are made up."""

import math

from scipy.special import expit

from benchmarks.problems.campaigns.campaign import Campaign
from benchmarks.problems.campaigns.shapes import arrhenius, bell, saturating
from benchmarks.problems.variables import Settings
from samea import Choice, Integer, Real

SUGARS = {"glucose": (1.0, 25), "glycerol": (0.7, 90), "sucrose": (0.85, 45)}  # Growth, and the level that inhibits.


def fermentation(x: Settings) -> float:
    """Less the titre of a protein, which cool cultures fold better and warm ones make sooner."""
    growth, inhibiting = SUGARS[x["sugar"]]
    rate = growth * bell(x["celsius"], 36, 11) * bell(x["pH"], 6.9, 1.1) / (1 + (x["feed"] / inhibiting) ** 2)
    biomass = min(0.45 * x["feed"], 4 * x["nitrogen"]) * expit(0.9 * rate * (x["induction"] + 8) - 5)
    expression = saturating(x["inducer"], 0.08) / (1 + x["inducer"]) * (24 - x["induction"]) / 24
    return -10 * biomass * expression * expit((31 - x["celsius"]) / 3) / (1 + (x["nitrogen"] / 9) ** 2)


FERMENTATION = Campaign(
    fermentation,
    {
        "sugar": Choice(list(SUGARS)),
        "feed": Real(5, 80, step=5),
        "nitrogen": Real(1, 15),
        "celsius": Real(18, 40, step=1),
        "pH": Real(5, 8),
        "inducer": Real(0.01, 2, log=True),
        "induction": Integer(1, 16),
    },
    budget=96,
    batch=8,
    noise=0.4,
)

POLYMERASES = {"Taq": (0.8, 1.8, 0), "Pfu": (0.65, 2.6, -2), "fusion": (0.95, 1.5, 4)}  # Gain, magnesium and shift.


def amplification(x: Settings) -> float:
    """Less the log of a PCR's wanted product, which mispriming at low temperatures and in late cycles spoils."""
    gain, magnesium, shift = POLYMERASES[x["enzyme"]]
    melting = 61 + shift - 0.6 * x["DMSO"] + 2 * math.log(x["magnesium"] * x["primer"] / 0.5)
    bound = expit((melting - x["annealing"]) / 2)
    efficiency = gain * bound * bell(math.log(x["magnesium"] / magnesium), 0, 1.3) * expit(1 + 0.6 * x["DMSO"])
    copies = 1e-6 * (1 + efficiency * (1 - 0.002 * x["DMSO"] ** 2)) ** x["cycles"]
    specific = expit((x["annealing"] - melting + 7) / 2 - 0.12 * (x["cycles"] - 30))
    return -math.log10(1e-3 + saturating(copies, 1) * specific * saturating(x["primer"], 0.15))


AMPLIFICATION = Campaign(
    amplification,
    {
        "enzyme": Choice(list(POLYMERASES)),
        "annealing": Real(48, 72, step=0.5),
        "magnesium": Real(0.5, 5, step=0.25),
        "primer": Real(0.05, 1, log=True),
        "DMSO": Integer(0, 10),
        "cycles": Integer(20, 40),
    },
    budget=48,
    batch=8,
    noise=0.03,
)

BUFFERS = {"acetate": (4.8, 0.9), "MES": (6.1, 1.0), "phosphate": (7.2, 0.6), "Tris": (8.1, 0.95)}  # pKa, and activity.


def assay(x: Settings) -> float:
    """Less an enzyme's signal. A buffer holds the pH only near its pKa, and too much substrate inhibits."""
    pka, activity = BUFFERS[x["buffer"]]
    held = 0.25 + 0.75 * bell(x["pH"], pka, 1.2)
    protonation = 1 / (1 + 10 ** (5.6 - x["pH"]) + 10 ** (x["pH"] - 8.2))
    turnover = x["substrate"] / (0.4 * (1 + x["salt"] / 150) + x["substrate"] + x["substrate"] ** 2 / 6)
    folded = expit((41 + 6 * saturating(x["salt"], 80) - 2 * abs(x["pH"] - 6.5) - x["celsius"]) / 2.5)
    return -100 * activity * held * protonation * turnover * folded * arrhenius(x["celsius"], 37, 45)


ASSAY = Campaign(
    assay,
    {
        "buffer": Choice(list(BUFFERS)),
        "pH": Real(4, 9.5, step=0.25),
        "substrate": Real(0.02, 50, log=True),
        "salt": Real(0, 500, step=25),
        "celsius": Real(15, 60, step=1),
    },
    budget=45,
    batch=3,
)

LIPIDS = {"A": (6.4, 1.0), "B": (6.9, 1.3), "C": (5.9, 0.8), "D": (6.6, 0.6), "E": (7.3, 1.1)}  # pKa, and potency.


def nanoparticles(x: Settings) -> float:
    """Less the dose that lipid particles deliver, which needs the right size, charge and loading."""
    pka, potency = LIPIDS[x["lipid"]]
    size = 35 + 110 / (1 + x["PEG"]) / x["flow"] ** 0.35 + 0.8 * (x["share"] - 30)
    loaded = expit(x["ratio"] * x["share"] / 50 - 3)
    escape = bell(pka - 0.012 * (x["share"] - 30), 6.45, 0.55) * math.exp(-0.25 * x["PEG"])
    toxicity = 1 + (potency * x["ratio"] / 11) ** 3
    helper = 1.0 if x["helper"] == "DSPC" else 1.5 * expit((48 - x["share"]) / 5)
    return -100 * potency * bell(math.log(size), math.log(75), 0.4) * loaded * escape * helper / toxicity


NANOPARTICLES = Campaign(
    nanoparticles,
    {
        "lipid": Choice(list(LIPIDS)),
        "helper": Choice(["DSPC", "DOPE"]),
        "share": Real(25, 65, step=2.5),
        "PEG": Real(0.5, 5),
        "ratio": Integer(2, 14),
        "flow": Real(1, 20, log=True),
    },
    budget=72,
    batch=6,
    noise=1.5,
)
