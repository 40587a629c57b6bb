"""The answer depends on the cluster, the options and the seed, and on nothing else."""

import json
import os
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

import kscale
from tests.properties.answers import plan_of, verdicts_of
from tests.support import random_scheduling
from tests.support.random_autoscaling import autoscaled
from tests.support.seeds import seeds


def _in_both_orders(objects, seed):
    return kscale.Cluster.from_objects(objects), kscale.Cluster.from_objects(Random(seed).sample(objects, len(objects)))


@pytest.mark.parametrize("seed", seeds(40))
def test_plan_ignores_the_order_of_the_input(seed):
    case = autoscaled(seed)
    # As text, because the order of `placements` is part of the answer.
    plan, shuffled = (json.dumps(plan_of(each, case.options), indent=1) for each in _in_both_orders(case.objects, seed))
    assert shuffled == plan


@pytest.mark.parametrize("seed", seeds(15))
def test_verdicts_ignore_the_order_of_the_input(seed):
    scenario = random_scheduling.probes(seed)
    cluster, shuffled = _in_both_orders(scenario.objects, seed)
    assert verdicts_of(shuffled, scenario.pods) == verdicts_of(cluster, scenario.pods)


def _answers_with(**settings):
    environment = {name: value for name, value in os.environ.items() if name not in ("KSCALE_THREADS", "KSCALE_SIMD")}
    command = [sys.executable, "-m", "tests.properties.answers", *map(str, seeds(5))]
    root = Path(__file__).parents[2]
    return subprocess.run(command, cwd=root, env=environment | settings, check=True, stdout=subprocess.PIPE).stdout


@pytest.fixture(scope="module")
def on_one_thread():
    return _answers_with(KSCALE_THREADS="1")


@pytest.mark.parametrize(("threads", "vectors"), [("2", {}), ("5", {}), ("2", {"KSCALE_SIMD": "off"})])
def test_threads_and_vector_instructions_change_nothing(threads, vectors, on_one_thread):
    assert _answers_with(KSCALE_THREADS=threads, **vectors).splitlines() == on_one_thread.splitlines()
