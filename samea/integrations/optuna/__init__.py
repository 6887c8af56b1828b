"""samea as a sampler of an Optuna study."""

from importlib.util import find_spec

if find_spec("optuna") is None:
    raise ImportError("OptunaSampler needs Optuna: pip install 'samea[optuna]'")
