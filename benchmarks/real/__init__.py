"""Small simulations of real design and fitting problems: ten to report on, and ten others to tune on."""

from benchmarks.real import calibration, control, layouts, learning, molecules, optics, signals, structures
from benchmarks.real.simulation import Simulation

REPORT = {
    "lynx-hare": calibration.LYNX_HARE,
    "wing": structures.WING,
    "distillation": control.DISTILLATION,
    "coating": optics.COATING,
    "orbit": control.ORBIT,
    "cluster": molecules.CLUSTER,
    "kernel-ridge": learning.KERNEL_RIDGE,
    "truss": structures.TRUSS,
    "antenna": signals.ANTENNA,
    "wind-farm": layouts.WIND_FARM,
}
TUNING = {
    "pinene": calibration.PINENE,
    "lens": optics.LENS,
    "cart-pole": control.CART_POLE,
    "grating": optics.GRATING,
    "reactor": control.REACTOR,
    "protein": molecules.PROTEIN,
    "training": learning.TRAINING,
    "welded-beam": structures.WELDED_BEAM,
    "filter": signals.FILTER,
    "route": layouts.ROUTE,
}
SIMULATIONS: dict[str, Simulation] = REPORT | TUNING
