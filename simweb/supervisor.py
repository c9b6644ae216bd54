"""Keeps a site's worker processes running, and takes them down with it."""

import logging
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import psutil

logger = logging.getLogger(__name__)

CHECK_SECONDS = 0.5


def _start(queue: str, name: str) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", "simweb", "worker", queue, "--name", name, "--supervised"]
    # In a process group of its own, a worker does not see Ctrl-C, so only the supervisor decides when it ends.
    return subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0)


def _kill(worker: subprocess.Popen[bytes]) -> None:
    """Killing is safe: the job's row survives, and the next worker of this name starts it again."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(worker.pid)
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    worker.communicate()


@contextmanager
def supervised_workers(queues: Sequence[str]) -> Iterator[list[str]]:
    """Run one worker for each entry of `queues`, starting it again whenever it dies. Yields their names."""
    queue_of = {f"{queue}.{number}@{socket.gethostname()}": queue for number, queue in enumerate(queues)}
    workers = {name: _start(queue, name) for name, queue in queue_of.items()}
    stopping = threading.Event()

    def watch() -> None:
        while not stopping.wait(CHECK_SECONDS):
            for name, worker in workers.items():
                if worker.poll() is not None:
                    logger.warning("Worker %s stopped with status %s; starting it again.", name, worker.returncode)
                    worker.communicate()
                    workers[name] = _start(queue_of[name], name)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield list(workers)
    finally:
        stopping.set()
        watcher.join()
        for worker in workers.values():
            _kill(worker)
