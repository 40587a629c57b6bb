"""The questions that the scheduler answers, on the nodes that exist."""

from kscale.scheduling.plugins import Filter, Score
from kscale.scheduling.questions import capacity, explain, schedule

__all__ = ["Filter", "Score", "capacity", "explain", "schedule"]
