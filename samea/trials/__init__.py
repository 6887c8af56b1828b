"""The evaluations of a run: their book, their one ordering, and the answer that they add up to."""
