"""The figures of an explanation, each with the test of whether the trials support it."""


class Unsupported(Exception):
    """The trials cannot support a figure. The message says why."""
