"""The questions that can be put to a cluster."""

from kscale.planning.questions import explain, plan, schedule

__all__ = ["explain", "plan", "schedule"]
