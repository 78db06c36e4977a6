"""Keeping freed memory in the process, so that a training step does not fault it in again."""

import ctypes
import platform

#: `mallopt`'s parameters, from glibc's malloc.h.
TRIM_THRESHOLD, MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    """Have glibc keep up to 256 MB of freed blocks of up to 32 MB each.

    Left alone, it hands a step's activations back to the system when the step ends, and the next
    step pays for thousands of fresh pages. No result depends on this.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(MMAP_THRESHOLD, 32 << 20)
        mallopt(TRIM_THRESHOLD, 256 << 20)
