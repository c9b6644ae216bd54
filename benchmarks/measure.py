"""The one way to time work, to watch its memory, and to print the figures."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import psutil

from tests.sites import SIMWEB, environment

SECONDS_BETWEEN_SAMPLES = 0.02
BY_CPU = bool(os.environ.get("SIMWEB_BENCH_CPU"))  # which other work on the machine hardly changes


@dataclass
class Timing:
    """Each run of one piece of work, and the most memory that its processes held together."""

    runs: list[float] = field(default_factory=list)
    peak: int = 0
    by_cpu: bool = BY_CPU

    @property
    def median(self):
        return float(np.median(self.runs))

    @property
    def p95(self):
        return float(np.percentile(self.runs, 95))

    def __mul__(self, factor):
        return Timing([seconds * factor for seconds in self.runs])

    def __str__(self):
        return duration(self.median) + (f", p95 {duration(self.p95)}" if len(self.runs) >= 10 else "")

    @contextmanager
    def run(self, *processes):
        """Time one more run, which `processes` do, or else this one."""
        processes, cpu, ended = processes or [psutil.Process()], {}, threading.Event()

        def sample():
            memory = 0
            for process in processes:
                with suppress(psutil.Error):  # it has ended
                    cpu[process] = time.process_time() if process.pid == os.getpid() else sum(process.cpu_times()[:2])
                    memory += process.memory_info().rss
            self.peak = max(self.peak, memory)
            return sum(cpu.values())

        def watch():
            while not ended.wait(SECONDS_BETWEEN_SAMPLES):
                sample()

        cpu_before = sample()
        threading.Thread(target=watch, daemon=True).start()
        started = time.perf_counter()
        try:
            yield
        finally:
            seconds = time.perf_counter() - started
            ended.set()
        cpu_after = sample()
        self.runs.append(cpu_after - cpu_before if self.by_cpu else seconds)


def timed_each(work, values, *processes, by_cpu=BY_CPU):
    """A function, with each of `values` in turn."""
    timing = Timing(by_cpu=by_cpu)
    for value in values:
        with timing.run(*processes):
            work(value)
    return timing


def timed(work, repeat=1, **options):
    return timed_each(lambda _: work(), range(repeat), **options)


def timed_program(*line, repeat=1, **variables):
    """A program, from its start to its end. It shares this process's derived files, and not the user's."""
    variables["SIMWEB_CACHE_DIR"] = os.environ["SIMWEB_CACHE_DIR"]
    timing, quiet = Timing(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    for _ in range(repeat):
        with psutil.Popen(list(map(str, line)), env=environment(**variables), **quiet) as program, timing.run(program):
            complaint = program.communicate()[1]
        if program.returncode:
            sys.exit(f"This failed: {' '.join(map(str, line))}\n{complaint}")
    return timing


def timed_command(*arguments, **options):
    return timed_program(*SIMWEB, *arguments, **options)


def peer_script(name):
    """The command line of a script in `peers/`."""
    return [os.environ["SIMWEB_PEERS"], Path(__file__).parent / "peers" / f"{name}.py"]


def timed_peer(name, *arguments):
    """A script in `peers/` that times its own work, and prints the seconds of each run as JSON."""
    return Timing(json.loads(subprocess.check_output([*peer_script(name), *arguments])))


def duration(seconds):
    if seconds >= 1:
        return f"{seconds:.{1 if seconds < 20 else 0}f} s"
    return f"{seconds * 1000:.{1 if seconds < 0.01 else 0}f} ms"


def memory(peak):
    return f"{peak / 1e9:.1f} GB" if peak >= 1e9 else f"{peak / 1e6:.0f} MB"


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_header(*titles):
    print_row(*titles)
    print("|---" * len(titles) + "|")


class BesidePeers:
    """A table of our time beside each peer's, printed row by row."""

    def __init__(self):
        print_header("Work", "Size", "Ours", "Peer, and its time over ours", "Our peak memory")

    def add(self, work, size, ours, peers=()):
        """`peers` gives each one's timing by its name. Medians are compared."""
        beside = (f"{name} {theirs} ({theirs.median / ours.median:.1f}×)" for name, theirs in dict(peers).items())
        print_row(work, size, ours, "; ".join(beside), memory(ours.peak))


class BySize:
    """A table for each feature, with the sizes side by side, and then whatever is past its target.

    They are printed on leaving its `with` block, even after an error. Meanwhile each figure goes to standard error.
    """

    def __init__(self):
        self.size, self._sizes, self._features, self._misses = None, [], {}, []

    def each(self, sizes):
        for self.size in sizes:
            self._sizes.append(self.size)
            yield self.size

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for feature, rows in self._features.items():
            print(f"\n### {feature}\n")
            print_header("Work", *(size.title for size in self._sizes), "Peak memory")
            for work, by_size in rows.items():
                cells, peaks = zip(*(by_size.get(size, ("", "")) for size in self._sizes), strict=True)
                print_row(work, *cells, " / ".join(filter(None, peaks)))
        print("\n### Past their targets\n", *self._misses or ["None."], sep="\n")

    def add(self, feature, work, timing, target=None, cell=None):
        """`target` is in seconds, for the 95th percentile."""
        cell = cell or str(timing)
        self._features.setdefault(feature, {}).setdefault(work, {})[self.size] = cell, memory(timing.peak)
        print(f"{self.size.title}: {work}: {cell}, {memory(timing.peak)}", file=sys.stderr, flush=True)
        if target:
            self.check(work, timing, target)

    def check(self, work, timing, target):
        if timing.p95 > target:
            self.miss(f"{work}: {duration(timing.p95)}, against {duration(target)}")

    def miss(self, what):
        self._misses.append(f"- {self.size.title}: {what}")
