"""The most that an input may hold. Each is above the largest standard release, so that only a mistake meets one."""

from scoring.errors import InputError

MEGABYTE = 2**20
GIGABYTE = 2**30

UNPACKED_BYTES = 64 * GIGABYTE  # all files of one import; a full UMLS release unpacks to about half of this
WHOLE_FILE_BYTES = 2 * GIGABYTE  # a file that is parsed in one piece: XML, RDF, JSON, a workbook
COMPRESSION_RATIO = 500  # tables compress about 10 times, and a zip bomb 1,000 times
COMPRESSION_GRACE_BYTES = 32 * MEGABYTE  # any ratio is harmless below this
FILES = 1_000_000
ARCHIVE_DEPTH = 3
ROW_BYTES = 16 * MEGABYTE  # one row of a table, and so one note
COLUMNS = 2_000
WORKBOOK_CELLS = 50_000_000  # from A1 to the farthest value of a sheet
HIERARCHY_DEPTH = 1_000


def in_words(size: int) -> str:
    return f"{size // GIGABYTE} GB" if size >= GIGABYTE else f"{size // MEGABYTE} MB"


def unpacked_allowance(packed: int) -> int:
    """How many bytes an archive of `packed` bytes may unpack to."""
    return min(UNPACKED_BYTES, max(COMPRESSION_GRACE_BYTES, packed * COMPRESSION_RATIO))


def too_large_unpacked(name: str) -> InputError:
    return InputError(
        f"{name} unpacks to more than the limit, which is {COMPRESSION_RATIO} times its size "
        f"and at most {in_words(UNPACKED_BYTES)}."
    )
