"""Scheduling profiles: those of a KubeSchedulerConfiguration, and the built-in ones."""

from kscale.profiles.selection import Profiles, find_profiles

__all__ = ["Profiles", "find_profiles"]
