"""Caps that the kernel holds a running process to. Past them, it fails or is killed."""

import math
import resource
from contextlib import contextmanager

import psutil


@contextmanager
def capped(pid, *, more_mb, processor_s):
    process = psutil.Process(pid)
    caps = {
        resource.RLIMIT_DATA: process.memory_info().data + more_mb * 1_000_000,
        resource.RLIMIT_CPU: math.ceil(sum(process.cpu_times()[:2]) + processor_s),
        resource.RLIMIT_NOFILE: 1024,
    }
    before = {kind: process.rlimit(kind) for kind in caps}
    for kind, cap in caps.items():
        process.rlimit(kind, (cap, before[kind][1]))
    try:
        yield
    finally:
        for kind, limits in before.items():
            process.rlimit(kind, limits)
