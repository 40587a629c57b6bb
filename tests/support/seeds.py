"""How many seeds a randomised test tries."""

import os


def seeds(default: int, variable: str = "KSCALE_SEEDS") -> range:
    """The first `default` seeds, unless `variable` holds another count or a range such as `500:600`."""
    first, _, end = os.environ.get(variable, str(default)).rpartition(":")
    return range(int(first or 0), int(end))
