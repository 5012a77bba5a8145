"""Floats whose shortest digits are easy to get wrong, for an SDK to write into a prompt."""

import json
import random
import struct
import sys

_BITS = random.Random(0)
_RANDOM = (struct.unpack("<d", _BITS.randbytes(8))[0] for _ in range(500))
FLOATS = [0.0, -0.0, 100.0, 2e23, 1e16, 1e-5, *(2.0**power for power in range(-1074, 1024, 3)), 2.0**-44, *_RANDOM]
FLOATS += [sys.float_info.max, -sys.float_info.max]

#: Each one's bits, as a signed number.
ARGUMENTS = [str(struct.unpack("<q", struct.pack("<d", number))[0]) for number in FLOATS]
SPELLED = json.dumps(FLOATS)
