"""Compiles a package's libraries side by side."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from dottok.building import managed
from dottok.packaging.job import Job

T = TypeVar("T")


def for_platforms(job: Job, make: Callable[[str], T], *, symbols: bool = False) -> dict[str, T]:
    """What `make` gives for each of the job's platforms; with `symbols`, for those that can keep them apart."""
    platforms = [platform for platform in job.platforms if not symbols or managed.has_build_id(platform)]
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        futures = {platform: pool.submit(make, platform) for platform in platforms}
        made = {}
        for done, (platform, future) in enumerate(futures.items()):
            # Reporting every second keeps the bar's clock going through a long compilation.
            while not wait([future], timeout=1).done:
                job.report(f"Compiling for {platform}", 0.9 * done / len(futures))
            made[platform] = future.result()
        job.report("Writing", 0.9)
        return made
    finally:
        pool.shutdown(cancel_futures=True)
