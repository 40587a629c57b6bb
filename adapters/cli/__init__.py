"""The `kscale` command."""

from kscale.adapters.cli.entry import main

__all__ = ["main"]
