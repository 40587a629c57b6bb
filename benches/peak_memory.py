"""Run a command, and after its output print a line with its peak resident memory in bytes.

A child's peak starts at its parent's size, so this has to be a small process of its own.
"""

import resource
import subprocess
import sys

if __name__ == "__main__":
    status = subprocess.call(sys.argv[1:])
    unit = 1 if sys.platform == "darwin" else 1024
    print(f"\n{resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit}")
    sys.exit(status)
