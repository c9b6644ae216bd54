"""Run the site and its workers until Ctrl-C."""

import argparse
import errno
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address

from scoring.errors import InputError
from simweb import environment
from simweb.commands.manage import add_data_argument, choose_data_dir, start_django, warm_up

THREADS = 8


def add_port_argument(parser: argparse.ArgumentParser, default: int) -> None:
    parser.add_argument("--port", type=int, default=default, help=f"default: {default}; 0 takes any free port")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_argument(parser)
    add_port_argument(parser, 8000)
    parser.add_argument("--listen", default="127.0.0.1", metavar="ADDRESS", help="default: this machine only")
    parser.add_argument("--workers", type=int, default=1, metavar="N", help="workers for long jobs; 0 starts no worker")


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use by another program. Choose another with --port.") from None
        raise InputError(f"Cannot listen on {host}, port {port}: {error}") from None
    return listener


def _check_exposure(host: str) -> None:
    with suppress(ValueError):
        if host == "localhost" or ip_address(host).is_loopback:
            return
    if not environment.words("SIMWEB_HOSTS"):
        raise InputError(f"To listen on {host}, set SIMWEB_HOSTS to the host names that people will type.")


@contextmanager
def _workers(long_workers: int) -> Iterator[None]:
    from annotations.jobs.services import set_aside
    from simweb.celery import app
    from simweb.supervisor import supervised_workers

    if app.conf.broker_transport:  # embedded: make its tables before two workers race to
        with app.connection_for_write() as connection:
            for queue in ("long", "short"):
                connection.SimpleQueue(queue).clear()
    names: list[str] = []
    try:
        with supervised_workers(["short", *["long"] * long_workers] if long_workers else []) as names:
            yield
    finally:
        set_aside(names)


def serve(host: str, port: int, long_workers: int, greet: Callable[[str], None]) -> None:
    """Run the site in `SIMWEB_DATA_DIR`. `greet` gets its address, in a thread of its own, once it is up."""
    _check_exposure(host)
    with environment.exclusive_use(environment.data_dir()), _listen(host, port) as listener:
        start_django()
        from django.conf import settings
        from waitress.server import create_server

        from annotations.site.upgrade import upgrade
        from annotations.studies.dashboard.results import read_ahead
        from simweb.wsgi import application

        upgrade()
        warm_up()
        server = create_server(
            application,
            sockets=[listener],
            threads=THREADS,
            ident="simweb",
            max_request_body_size=settings.MAX_UPLOAD_BYTES,
            clear_untrusted_proxy_headers=not settings.BEHIND_TLS_PROXY,
        )
        local, port = f"[{host}]" if ":" in host else host, listener.getsockname()[1]
        name = settings.HOST_NAMES[0] if settings.HOST_NAMES else local
        address = f"https://{name}" if settings.BEHIND_TLS_PROXY else f"http://{name}:{port}"
        if settings.BEHIND_TLS_PROXY:
            print(f"Listening for the proxy on {local}:{port}", flush=True)
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        with _workers(long_workers):
            threading.Thread(target=greet, args=[address], daemon=True).start()
            threading.Thread(target=read_ahead, daemon=True).start()
            server.run()


def _greet(address: str) -> None:
    from annotations.projects.accounts import setup_path

    print(f"simweb is running at {address}/ and keeps its data in {environment.data_dir()}", flush=True)
    if path := setup_path():
        print(f"Create the administrator with this one-time link:\n\n    {address}{path}\n", flush=True)
    print("Press Ctrl-C to stop.", flush=True)


def run(arguments: argparse.Namespace) -> None:
    choose_data_dir(arguments.data, create=True)
    serve(arguments.listen, arguments.port, arguments.workers, _greet)
