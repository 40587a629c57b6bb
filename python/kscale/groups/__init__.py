"""Node groups: which there are, their bounds, and what they say of their nodes."""

from kscale.groups.discovery import discover
from kscale.groups.spec import Discovery

__all__ = ["Discovery", "discover"]
