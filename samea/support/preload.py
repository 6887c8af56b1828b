"""Import this before scikit-learn, which imports rich, which draws a number from the user's global generator."""

import random
from contextlib import suppress
from importlib import import_module

_state = random.getstate()
with suppress(ImportError):
    import_module("rich.style")
random.setstate(_state)
