"""Typed, immutable views of what the engine decided."""

from kscale.results.explanations import NodeOutcome, PodOutcome, Verdict
from kscale.results.plan import Plan
from kscale.results.schedule import Schedule
from kscale.results.sections import Summary

__all__ = ["NodeOutcome", "Plan", "PodOutcome", "Schedule", "Summary", "Verdict"]
