"""The real scheduler does in each odd corner what the other tests expect of it, and so does the reference."""

import pytest

from tests.live import real_scheduler
from tests.reference import preemption
from tests.reference.filters import judge
from tests.reference.objects import name
from tests.reference.snapshot import Snapshot
from tests.support.corners import CORNERS, FEASIBLE, VICTIMS


@pytest.mark.parametrize("corner", CORNERS)
def test_corner(corner, control_plane):
    objects, answers = real_scheduler.judge_each(control_plane, CORNERS[corner]())
    reference = Snapshot(objects)
    for answer in answers:
        pod = answer.pod
        assert answer.feasible == FEASIBLE[name(pod)] == judge(reference, pod).feasible, name(pod)
        if not answer.feasible:
            assert answer.victims == VICTIMS.get(name(pod), {}) == preemption.victims(reference, pod), name(pod)
