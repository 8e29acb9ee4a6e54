"""`python -m bench` is `python -m bench.loads`."""

import sys

from bench import loads
from bench.part import main

sys.exit(main(loads.PART, loads.__doc__))
