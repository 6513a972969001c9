import os


def usable_cores() -> int:
    """A container, or `taskset`, may allow fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
