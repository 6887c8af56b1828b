"""Least-squares problems in boxes: some to report on, and others to tune on."""

from benchmarks.problems.least_squares import equations, regressions

REPORT = equations.REPORT | regressions.REPORT
TUNING = equations.TUNING | regressions.TUNING
SIMULATIONS = REPORT | TUNING
