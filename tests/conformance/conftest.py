import pytest


@pytest.fixture
def run_plan(cli):
    """The answer of `kscale plan -o json` with more arguments."""

    def run(*arguments):
        finished = cli("plan", "-o", "json", *arguments)
        assert finished.status == 0, finished.err
        return finished.json()

    return run
