"""How a peer's script times its work: by the same clock as ours, for `measure.timed_peer` to read."""

import os
import time
import timeit


def runs(work, repeat):
    timer = time.process_time if os.environ.get("SIMWEB_BENCH_CPU") else time.perf_counter
    return timeit.repeat(work, timer=timer, repeat=repeat, number=1)
