import pytest

import kscale
from kscale.groups import discover


@pytest.fixture
def discovered():
    """The groups of some objects, as the engine is told of them, and the warnings."""
    return lambda objects, **options: discover(kscale.Cluster.from_objects(objects), kscale.Options(**options))
