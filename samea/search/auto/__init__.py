"""The default strategy: the memetic loop, tuned to need the fewest evaluations. docs/auto.md explains it."""
