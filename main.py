"""`python main.py` is the same as the `playground` command."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path += [str(Path(__file__).parent / root) for root in ("envs", "agents")]
    from playground.cli import main

    sys.exit(main())
