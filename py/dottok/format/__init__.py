"""The numbers and records of a .tok, shared by those who read one and those who write one."""

from dottok.format.container import *  # noqa: F403
from dottok.format.core_lists import *  # noqa: F403
from dottok.format.numbers import *  # noqa: F403
