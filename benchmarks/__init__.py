"""Measure samea and its peers. Run a module as `python -m benchmarks.NAME`; docs/benchmarks.md has the method."""
