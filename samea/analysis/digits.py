"""Numbers as text, with as many digits as they deserve."""

import math
from typing import Any

from samea.support.labels import label

# Where nothing is known of a number's precision.
USUAL_DIGITS = 4
MOST_DIGITS = 15
MISSING = "-"


def shown(value: Any, digits: int = 8) -> str:
    if isinstance(value, float):
        return MISSING if math.isnan(value) else f"{value:.{digits}g}"
    return str(value if isinstance(value, str | int) else label(value))


def to_precision(value: Any, precision: float) -> str:
    """Down to the second significant digit of `precision`, which is how a value stands beside its standard error."""
    if not isinstance(value, float) or not (math.isfinite(value) and 0 < precision < math.inf):
        return shown(value, USUAL_DIGITS)
    last = _exponent(float(f"{precision:.2g}")) - 1
    rounded = round(value, -last) + 0.0
    size = _exponent(rounded) if rounded else last
    if size - last >= MOST_DIGITS:
        return shown(value, MOST_DIGITS)
    if last >= -8 and size < 6:
        return f"{rounded:.{max(-last, 0)}f}"
    return f"{rounded:.{size - last}e}" if rounded else "0"


def _exponent(number: float) -> int:
    return math.floor(math.log10(abs(number)))
