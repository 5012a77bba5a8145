"""Measures every build of the core, and compares it with the committed report. See docs/size.md."""

import sys

from size_reports.command_line import main

if __name__ == "__main__":
    sys.exit(main())
