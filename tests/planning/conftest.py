import pytest


@pytest.fixture
def check(cli, dump):
    """Asserts that `kscale plan` gives the plan of a `Case`."""

    def run(case):
        finished = cli("plan", "-o", "json", "-f", dump(case.objects), *case.flags.split())
        assert finished.status == 0, finished.err
        plan = finished.json()
        up = {entry["nodeGroup"].rpartition("/")[2]: entry["to"] - entry["from"] for entry in plan["scaleUp"]}
        removed = sorted(entry["node"] for entry in plan["scaleDown"])
        down = len(removed) if isinstance(case.down, int) else removed
        reasons = [entry["message"] for entry in plan["unschedulable"][:1] + plan["kept"]]
        assert (up, down, len(plan["unschedulable"])) == (case.up, case.down, case.unschedulable), reasons

    return run
