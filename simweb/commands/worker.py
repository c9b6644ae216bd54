"""Run one Celery worker. `simweb serve` starts its own; add more on any machine that shares the site's storage."""

import argparse
import os
import socket
import sys
import threading
import warnings

from simweb.commands.manage import add_data_argument, choose_data_dir, start_django, warm_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("queue", choices=["long", "short"], help="long for imports and runs, short for quick jobs")
    add_data_argument(parser)
    parser.add_argument("--name", help="a name that no other running worker has (default: host and process id)")
    parser.add_argument("--supervised", action="store_true", help=argparse.SUPPRESS)


def _die_with_supervisor() -> None:
    """The supervisor holds the other end of standard input, which closes however it ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def run(arguments: argparse.Namespace) -> None:
    if hasattr(os, "nice"):
        os.nice(5)  # so that people come before jobs when the cores are busy
    if arguments.supervised:
        threading.Thread(target=_die_with_supervisor, daemon=True).start()
    folder = choose_data_dir(arguments.data)
    start_django()
    from annotations.jobs.services import WAKE
    from annotations.jobs.worker import JobWorker
    from annotations.site.upgrade import require_current, require_servers_folder
    from simweb.celery import app

    if not arguments.supervised:
        require_current()
        require_servers_folder()
        print(f"Working on {arguments.queue} jobs for {folder}. Press Ctrl-C to stop.", flush=True)
    name = arguments.name or f"{arguments.queue}-{os.getpid()}@{socket.gethostname()}"
    worker = JobWorker(name, [arguments.queue])

    @app.task(name=WAKE)
    def wake(job_id: int) -> None:
        worker.work(job_id)

    os.environ["CELERY_SKIP_CHECKS"] = "1"  # the server has run them
    warnings.filterwarnings("ignore", "You.re running the worker with superuser")  # guards pickle; messages are JSON
    worker.start()
    warm_up()
    try:
        options = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.worker_main(["--quiet", "worker", "--queues", arguments.queue, "--hostname", name, *options])
    finally:
        worker.stop()
