"""Plans for the generated fleets are valid too. Unlike the small clusters, they cross several blocks of rows."""

import pytest

import kscale
from benches.fleets import CATALOG
from benches.generator.scenarios import SCENARIOS
from tests.properties.answers import plan_of
from tests.reference.plans import violations

NODES = 100


@pytest.mark.parametrize("scenario", ["burst", "shrink", "distinct"])
def test_plan_is_valid(scenario):
    objects = list(SCENARIOS[scenario](scenario, NODES, 1).objects())

    plan = plan_of(kscale.Cluster.from_objects(objects), {"catalog": CATALOG})

    assert len(plan["placements"]) > NODES
    assert violations(objects, plan) == []
