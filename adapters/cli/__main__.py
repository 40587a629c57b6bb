import sys

from kscale.adapters.cli import main

sys.exit(main())
