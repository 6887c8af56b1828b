"""A stand-in for your simulator: it takes a design as arguments, and prints a made-up cost."""

import math
import sys

span, skin, ribs, alloy = sys.argv[1:]
print(
    1
    + (float(span) - 11.7) ** 2 / 10
    + math.log10(float(skin) / 2e-3) ** 2
    + (int(ribs) - 9) ** 2 / 50
    + {"2024": 0.3, "7075": 0}[alloy]
)
