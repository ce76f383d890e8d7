import sys

from rulefront.cli import main

if __name__ == "__main__":
    sys.exit(main())
