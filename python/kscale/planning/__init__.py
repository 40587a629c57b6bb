"""The question that the autoscaler answers."""

from kscale.planning.questions import plan

__all__ = ["plan"]
