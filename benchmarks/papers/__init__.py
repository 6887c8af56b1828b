"""The studies of the two papers that samea follows, run again."""
