"""Refusing work that would not fit in memory, before the system kills it."""

import os
from pathlib import Path

import psutil

from core.errors import InputError

OVERRIDE = "METHYLSIFT_MEMORY_GB"
RAN_OUT = "The computer ran out of memory. Close other programs, or load fewer samples."
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def free_bytes() -> float:
    """The memory that is free, at most what a container's limit leaves. METHYLSIFT_MEMORY_GB overrides it."""
    if chosen := os.environ.get(OVERRIDE):
        try:
            return float(chosen) * 1e9
        except ValueError:
            raise InputError(f"{OVERRIDE} is not a number.", "Give it in gigabytes, as in 12.") from None
    free = psutil.virtual_memory().available
    if CONTAINER_LIMIT.exists() and (limit := CONTAINER_LIMIT.read_text().strip()).isdigit():
        return min(free, int(limit) - _held_in_container())
    return free


def _held_in_container() -> int:
    """The bytes that its programs hold. Cached files do not count, since they make way."""
    counts = dict(map(str.split, CONTAINER_LIMIT.with_name("memory.stat").read_text().splitlines()))
    return int(counts["anon"])


def require(n_bytes: float, what: str, remedy: str, file: str = "") -> None:
    """Raise InputError if fewer than `n_bytes` of memory are free."""
    if n_bytes > (free := free_bytes()):
        raise InputError(
            f"{what} needs about {n_bytes / 1e9:.2g} GB of memory, and {free / 1e9:.2g} GB are free.",
            f"Close other programs, or {remedy}. To try anyway, set {OVERRIDE}.",
            file=file,
        )


def release_unused() -> None:
    """Give freed memory back to the system.

    Both allocators would keep what has been freed, some hundreds of megabytes after reading a whole array.
    """
    import pyarrow

    pyarrow.default_memory_pool().release_unused()
    pyarrow.system_memory_pool().release_unused()
