"""Everything that touches a terminal, a network or a clock. Adapters import `kscale`, never the reverse."""
