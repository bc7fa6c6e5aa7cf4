import os
import sys

if __name__ == "__main__":
    # `python -m` searches the current folder first, and that may be someone else's.
    if sys.path[0] == os.getcwd() != os.path.dirname(os.path.dirname(__file__)):  # noqa: PTH109, PTH120
        del sys.path[0]
    from playground.cli import main

    sys.exit(main())
