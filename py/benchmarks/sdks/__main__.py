import sys
from pathlib import Path

if __name__ == "__main__":
    if not __package__:  # Run by path.
        sys.path[0] = str(Path(__file__).resolve().parents[2])
    from benchmarks.sdks.rounds import main

    sys.exit(main())
