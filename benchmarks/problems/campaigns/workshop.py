"""Making things. The models have the usual shapes, and their constants are made up."""

import math

from scipy.special import expit

from benchmarks.problems.campaigns.campaign import Campaign
from benchmarks.problems.campaigns.shapes import arrhenius, bell, intermediate, saturating
from benchmarks.problems.variables import Settings
from samea import Choice, Integer, Real

INFILLS = {"grid": (0.85, 1.0), "gyroid": (1.0, 1.25), "lines": (0.7, 0.8)}  # Strength and time.


def printing(x: Settings) -> float:
    """Less a printed part's strength, plus a charge for time. Past the hot end's flow, the layers starve."""
    stiffness, slowness = INFILLS[x["pattern"]]
    flow = 0.45 * x["layer"] * x["speed"]
    fed = expit((0.22 * (x["nozzle"] - 170) - flow) / 1.2)
    welded = expit((x["nozzle"] - 0.25 * x["fan"] - 195 - 50 * x["layer"]) / 9)
    shape = expit((238 + 0.3 * x["fan"] - x["nozzle"]) / 6)
    solid = 0.1 * x["walls"] + (1 - 0.1 * x["walls"]) * stiffness * (x["infill"] / 100) ** 1.5
    hours = (0.12 * x["walls"] + slowness * x["infill"] / 100) * 18 / flow
    return 3 * hours - 60 * fed * welded * shape * solid


PRINTING = Campaign(
    printing,
    {
        "pattern": Choice(list(INFILLS)),
        "nozzle": Real(190, 260, step=5),
        "layer": Real(0.08, 0.32, step=0.04),
        "speed": Real(20, 150),
        "fan": Real(0, 100, step=10),
        "infill": Real(10, 90, step=5),
        "walls": Integer(1, 6),
    },
    budget=60,
    batch=2,
    noise=0.8,
)

GASES = {"argon": (1.0, 0.5), "helium": (1.25, 1.2), "nitrogen": (1.05, 0.2)}  # Coupling, and price.


def welding(x: Settings) -> float:
    """A laser weld's miss of 2 mm of depth, its pores and its cost. Depth jumps where a keyhole opens."""
    coupling, price = GASES[x["gas"]]
    spot = 0.2 * math.hypot(1, (x["focus"] + 0.8) / 1.5)
    keyhole = expit((coupling * x["power"] / spot / math.sqrt(x["speed"]) - 1.1) / 0.12)
    depth = coupling * x["power"] * (1.2 + 6 * keyhole) / x["speed"] ** 0.6 / (0.6 + 2 * spot)
    pores = 4 * keyhole * (1 - keyhole) + (1.5 if x["gas"] == "nitrogen" else 1) * bell(x["shield"], 0, 12)
    humps = expit((x["speed"] + 0.8 * x["shield"] - 105) / 10)
    return abs(math.log(depth / 2)) + pores + 2 * humps + 0.01 * price * x["shield"] + 12 / x["speed"]


WELDING = Campaign(
    welding,
    {
        "gas": Choice(list(GASES)),
        "power": Real(0.5, 4),
        "speed": Real(10, 120),
        "focus": Real(-4, 4, step=0.5),
        "shield": Real(5, 35, step=1),
    },
    budget=40,
)

ANTISOLVENTS = {"chlorobenzene": (12, 1.0), "toluene": (18, 0.93), "ether": (7, 0.88), "anisole": (24, 1.04)}


def perovskite(x: Settings) -> float:
    """Less a spin-coated solar cell's efficiency. The antisolvent has a window of time, which the spin moves."""
    delay, quality = ANTISOLVENTS[x["antisolvent"]]
    thickness = 420 * x["molarity"] ** 1.5 * math.sqrt(3000 / x["rpm"])
    coverage = 0.35 + 0.65 * bell(x["drip"], delay * math.sqrt(4000 / x["rpm"]), 7)
    grown = 0.25 * x["minutes"] * arrhenius(x["celsius"], 100, 60)
    decomposed = 0.002 * x["minutes"] * arrhenius(x["celsius"], 100, 110)
    collected = -math.expm1(-thickness / 220) / (1 + (thickness / 1100) ** 2)
    return -28 * quality * coverage * collected * intermediate(grown, decomposed)


PEROVSKITE = Campaign(
    perovskite,
    {
        "antisolvent": Choice(list(ANTISOLVENTS)),
        "molarity": Real(0.6, 1.8),
        "rpm": Real(1000, 6000, step=250),
        "drip": Integer(3, 35),
        "celsius": Real(60, 170, step=5),
        "minutes": Real(2, 90, log=True),
    },
    budget=50,
    batch=5,
    noise=0.4,
)

FILLERS = {"fly ash": (0.55, 0.03, 0.1), "slag": (0.85, 0.0, 0.25), "silica": (2.2, -0.9, 2.5)}  # Binding, flow, price.


def concrete(x: Settings) -> float:
    """The price and carbon of a mix, plus charges for falling short in strength or in slump."""
    binding, flow, price = FILLERS[x["filler"]]
    binder = x["cement"] + binding * x["cement"] * saturating(x["added"] / x["cement"], 1)
    packing = bell(x["sand"], 0.38 + 2e-4 * (400 - x["cement"] - x["added"]), 0.2)
    strength = 125 * packing / 9 ** (x["water"] / binder) * (1 - 0.03 * x["plasticiser"] ** 2)
    slump = packing * (2.2 * (x["water"] - 150) + 130 * saturating(x["plasticiser"], 0.7) + flow * x["added"])
    cost = 0.2 * (x["cement"] + price * x["added"]) + 9 * x["plasticiser"]
    return cost + 4 * max(45 - strength, 0) + 0.4 * max(120 - slump, 0)


CONCRETE = Campaign(
    concrete,
    {
        "filler": Choice(list(FILLERS)),
        "cement": Real(150, 500, step=10),
        "added": Real(0, 250, step=10),
        "water": Real(120, 230, step=5),
        "sand": Real(0.25, 0.6),
        "plasticiser": Real(0, 2.5),
    },
    budget=64,
    batch=8,
)


def espresso(x: Settings) -> float:
    """How far a shot is from the wanted extraction and strength. Too fine a grind makes channels."""
    seconds = 0.9 * x["grams_out"] * (x["dose"] / 18) * (12 / x["grind"]) ** 2 * math.sqrt(9 / x["bar"])
    channels = expit((x["bar"] / x["grind"] - 0.95) / 0.12)
    washed = saturating(x["grams_out"] / x["dose"], 0.55) * saturating(seconds * arrhenius(x["celsius"], 93, 40), 5)
    extraction = 30 * washed * (1 - 0.3 * channels)
    strength = extraction * x["dose"] / x["grams_out"]
    bitterness = 2 * channels + 0.4 * arrhenius(x["celsius"], 93, 150)
    return math.hypot((extraction - 20.5) / 1.5, strength - 9.5, 0.5) + bitterness


ESPRESSO = Campaign(
    espresso,
    {
        "grind": Integer(5, 30),
        "dose": Real(14, 22, step=0.5),
        "grams_out": Real(20, 70, step=1),
        "celsius": Real(85, 97, step=1),
        "bar": Real(5, 11),
    },
    budget=30,
    batch=1,
    noise=0.15,
)
