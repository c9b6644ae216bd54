"""Run a demo site on this machine only, filled with sample data, until Ctrl-C."""

import argparse
import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from scoring.errors import InputError, ModelUnavailableError
from simweb import environment
from simweb.commands.manage import add_data_argument, choose_data_dir
from simweb.commands.serve import add_port_argument, serve

# Whatever points at a real site must not reach the demo, where a link signs anyone in as the administrator.
SITE_VARIABLES = (
    *("DATABASE_URL", "CELERY_BROKER_URL", "SIMWEB_SECRET_KEY", "SIMWEB_HOSTS", "SIMWEB_HTTPS"),
    *("SIMWEB_OIDC_CLIENT_ID", "SIMWEB_EMAIL_HOST"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_argument(parser, environment.default_data_dir("demo"))
    add_port_argument(parser, 8001)
    parser.add_argument("--lexical", action="store_true", help="fill it without the embedding model")


def _say(line: str) -> None:
    print(line, flush=True)


def _greet(address: str, lexical: bool) -> None:
    from django.conf import settings

    from annotations.projects.models import Role
    from annotations.site.demo.filling import Demo
    from annotations.site.demo.visitors import sign_in_path

    with tempfile.TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
        demo = Demo(Path(scratch), lexical, lambda step: _say(f"  {step}"))
        filled = _explaining(demo.fill)
        _say(f"\nThe demo is running at {address}/ and keeps its data in {settings.DATA_DIR}\nSign in with a link:\n")
        for role in (Role.RESEARCHER, Role.PHYSICIAN, Role.CURATOR, Role.OWNER):
            _say(f"  {role.label:<11} {address}{sign_in_path(role)}")
        _say("\nPress Ctrl-C to stop.\n")
        if filled:
            _explaining(demo.add_hpo)


def _explaining(step: Callable[[], None]) -> bool:
    try:
        step()
    except InputError as error:
        hint = (
            " For that, start again with `simweb demo --lexical`." if isinstance(error, ModelUnavailableError) else ""
        )
        _say(f"\nThe demo is not fully filled. {error}{hint}")
        return False
    return True


def run(arguments: argparse.Namespace) -> None:
    folder = choose_data_dir(arguments.data, create=True)
    marker = folder / "demo"
    if not marker.is_file() and any(folder.iterdir()):
        raise InputError(f"{folder} holds something other than a demo. Name an empty folder with --data.")
    marker.touch()
    for name in SITE_VARIABLES:
        os.environ.pop(name, None)
    os.environ["SIMWEB_DEMO"] = "true"
    serve("127.0.0.1", arguments.port, 1, partial(_greet, lexical=arguments.lexical))
