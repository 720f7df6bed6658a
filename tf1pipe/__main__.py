"""``python -m tf1pipe``."""

import sys

from tf1pipe.cli import main

if __name__ == "__main__":
    sys.exit(main())
