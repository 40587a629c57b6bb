"""`kscale plan` finds the one right plan for each small cluster."""

import pytest

from tests.reference.plans import violations
from tests.support.cases import plan_cases


@pytest.mark.parametrize("name", plan_cases())
def test_expected_plan(name, run_plan, dump):
    case = plan_cases()[name]

    plan = run_plan("-f", dump(case["objects"]), *case["flags"])

    expected, why = case["expect"], case["why"]
    removed = {entry["node"] for entry in plan["scaleDown"]}
    assert {entry["nodeGroup"]: entry["to"] - entry["from"] for entry in plan["scaleUp"]} == expected["scaleUp"], why
    assert len(removed) == expected["scaleDown"]["count"], why
    assert removed <= set(expected["scaleDown"]["among"]), why
    assert len(plan["unschedulable"]) == expected["unschedulable"], why
    assert violations(case["objects"], plan) == []
