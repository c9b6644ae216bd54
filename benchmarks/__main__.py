"""Run the named topics, or all of them, each in a process of its own. One that fails does not stop the rest."""

import os
import subprocess
import sys
import tempfile
import time

TOPICS = ["web", "commands", "reading", "search", "mentions", "similarity", "statistics", "mapping"]

failed = []
with tempfile.TemporaryDirectory() as inputs:
    os.environ.setdefault("SIMWEB_BENCH_INPUTS", inputs)
    for topic in sys.argv[1:] or TOPICS:
        print(f"\n## {topic}\n", flush=True)
        started = time.monotonic()
        if subprocess.run([sys.executable, "-m", f"benchmarks.{topic}"], check=False).returncode:
            failed.append(topic)
        print(f"{topic} took {(time.monotonic() - started) / 60:.1f} minutes", file=sys.stderr)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
