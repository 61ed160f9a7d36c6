"""How large an input may be. All lie well above real use, and are there to refuse nonsense quickly."""

from core.errors import InputError

LINE_BYTES = 64_000_000
TEXT_BYTES = 200_000_000_000
WORKBOOK_BYTES = 2_000_000_000
RDS_BYTES = 16_000_000_000
IDAT_BYTES = 200_000_000
PACKING_RATIO = 300
BYTES_BEFORE_RATIO = 50_000_000
CPGS = 40_000_000
COLUMNS = 3_000_000
SAMPLES = 20_000
VALUES = 3_000_000_000
COUNT_ROWS = 2_000_000_000
WEIGHTS = 2_000_000
SCORES = 40
SHEET_ROWS = 100_000
BLANK_LINES = 1_100_000
"""Excel can write a whole worksheet of them, which is 1,048,576."""
SETTINGS_CHARACTERS = 1_000_000
SETTING_LETTERS = 1000
ARCHIVE_MEMBERS = 500_000
PERMUTATIONS = 100_000


def check(amount: int, limit: int, what: str, file: str, remedy: str = "Check that it is the right file.") -> None:
    """Raise InputError if a file has more of `what` than the limit."""
    if amount > limit:
        raise InputError(f"It has over {limit:,} {what}, which is more than can be read.", remedy, file=file)


def check_unpacked(unpacked: int, packed: int, limit: int, file: str) -> None:
    """Raise InputError if a file unpacks to more bytes than the limit, or to implausibly many times its size."""
    check(unpacked, limit, "bytes when unpacked", file)
    if unpacked > max(BYTES_BEFORE_RATIO, PACKING_RATIO * packed):
        raise InputError(
            f"It unpacks to over {PACKING_RATIO} times its size, which methylation data never do.",
            "Check that it is the right file.",
            file=file,
        )
