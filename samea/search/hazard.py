"""Where the function fails, as learnt from the failures so far."""

import numpy as np

from samea.archive import Archive
from samea.arrays import Array

# One failure may be a fluke. A point whose nearest trials all failed is in a region that fails.
WITNESSES = 2


def doomed(archive: Archive, point: Array) -> bool:
    """Whether a point is too likely to fail to be worth paying for."""
    if not WITNESSES <= archive.failures < len(archive):
        return False
    return bool(np.isinf(archive.losses[archive.nearest(point, WITNESSES, np.arange(len(archive)))]).all())
