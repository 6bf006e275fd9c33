"""What one file may cost. Past a limit it is listed as unchecked, with the limit's name."""

from lintrules.project import MAX_FILE_BYTES

SECONDS_PER_FILE = 30.0
"""Of processor time, so that a busy machine does not make a healthy file unchecked."""
WAITING_SECONDS = 300.0
"""By the clock, for a check that hangs without working, and for Windows, which has no timer for processor time."""
MEMORY_MEGABYTES = 300
RECURSION_DEPTH = 6000
"""Python frames. Should each also be a C call, they still fit in the usual stack of 8 MB."""

TOO_LARGE = f"larger than the size limit of {MAX_FILE_BYTES // 1_000_000} MB"
TOO_DEEP = f"nested too deeply for the recursion limit of {RECURSION_DEPTH} frames"
TOO_HUNGRY = f"needs more than the memory limit of {MEMORY_MEGABYTES} MB"


def too_slow() -> str:
    return f"took more than the time limit of {SECONDS_PER_FILE:g} seconds of processor time"


def too_late() -> str:
    return f"gave no answer within the time limit of {WAITING_SECONDS:g} seconds"
