"""How large a file may be. Each limit is above what Excel's users bring: a full sheet passes."""

MAX_ROW = 1_048_576
MAX_COLUMN = 16_384

MAX_FILE_BYTES = 500 * 2**20
MAX_UNPACKED_BYTES = 2000 * 2**20
MAX_PARTS = 50_000
# Real sheets pack to between a 5th and a 40th. A large part that packs far better is made to do harm.
MAX_PACKING_RATIO = 100
RATIO_APPLIES_FROM_BYTES = 32 * 2**20
# Styles, names and the like are parsed whole. Only sheets and their strings are streamed.
MAX_WHOLE_PART_BYTES = 64 * 2**20
MAX_ELEMENTS = 1_000_000
MAX_DEPTH = 64
# The longest stretch of XML in which no element starts or ends.
MAX_TOKEN_BYTES = 4 * 2**20

MAX_CELLS = 30_000_000
# A sheet this large has its cells counted first, so that a refusal comes before they fill the memory.
COUNTED_FIRST_FROM_BYTES = 600 * 2**20
MAX_SPILLED_CELLS = 5_000_000
MAX_TEXT = 32_767
MAX_FORMULA = 8_192

MAX_CALCULATED_CELLS = 2_000_000
CALCULATE_SECONDS = 60.0
CONVERT_SECONDS = 120.0


class UnreadableError(Exception):
    """What is wrong inside a file. Whoever knows the file's name turns it into a `PotError`."""


def damaged(detail: str) -> UnreadableError:
    return UnreadableError(f"it is damaged ({detail}). Open it in Excel, let it repair, and save it again.")


def too_large(detail: str) -> UnreadableError:
    return UnreadableError(f"it is too large ({detail}). Copy the table you need into a new workbook.")
