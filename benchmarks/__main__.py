"""Run the named benchmarks, or all of them, each in a process of its own."""

import subprocess
import sys

TOPICS = [
    "reading",
    "terminologies",
    "mentions",
    "similarity",
    "statistics",
    "mapping",
    "rating",
    "curating",
    "site",
    "scale",
]

failed = []
for topic in sys.argv[1:] or TOPICS:
    print(f"\n## {topic}\n", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{topic}"], check=False).returncode:
        failed.append(topic)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
