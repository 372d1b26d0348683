"""What the host and its worker say to each other over the worker's standard streams.

The worker opens with READY or DAMAGED. Then each request is answered by one response. Both are a
fixed header, whose last field is the length of the UTF-8 text that follows.
"""

import struct

REQUEST = struct.Struct("<dQQ")  # CPU seconds, bytes of memory, length
RESPONSE = struct.Struct("<BQ")  # status, length

READY, DAMAGED, REPLIED, OUT_OF_TIME, OUT_OF_MEMORY, OUT_OF_STACK, TOO_LARGE, TRAPPED = range(8)

MAX_REPLY_BYTES = 64 * 2**20
