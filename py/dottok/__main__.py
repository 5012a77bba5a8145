"""`python -m dottok` is the `dottok` command."""

import sys

from dottok.cli import main

sys.exit(main())
