"""This machine's processor and description, and the folder of the judge's cache."""

import contextlib
import functools
import os
import platform
import re
from pathlib import Path

import platformdirs
import psutil

READS_QUEUE_TIME = Path("/proc/self/schedstat").exists()


def cache_folder() -> Path:
    chosen = os.environ.get("EGGLOB_CACHE_DIR") or platformdirs.user_cache_dir("egglob")
    return Path(chosen).resolve()


@functools.cache
def processor() -> str:
    """The processor's model and features, which decide what -march=native makes."""
    with contextlib.suppress(OSError):
        first = Path("/proc/cpuinfo").read_text().partition("\n\n")[0]
        return "\n".join(re.findall(r"(?m)^(?:model name|CPU part|flags|Features)\s*: (.*)", first))
    return platform.processor()


def describe_machine() -> str:
    model = processor().partition("\n")[0][:60] or platform.machine()
    memory_gb = psutil.virtual_memory().total / 2**30
    system = f"{platform.system()} {platform.release()} {platform.machine()}"
    return f"{model}, {psutil.cpu_count()} cores, {round(memory_gb)} GB, {system}"
