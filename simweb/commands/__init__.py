"""The `simweb` command. Each subcommand is a module with `add_arguments` and `run`, imported only when it is used."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from scoring.errors import InputError

COMMANDS = {
    "serve": "run the site, with its workers",
    "demo": "run a demo site, filled with sample data",
    "worker": "run one more worker for a site",
    "backup": "copy a site into one file, even while it runs",
    "restore": "fill an empty site from a backup",
    "check-data": "check a site's database and files",
    "inspect": "count what a terminology file holds",
    "normalize": "find the concepts that notes mention",
    "discover": "find the most similar concept pairs in notes",
    "score": "score a table of concept pairs",
    "agreement": "measure how far raters agree",
    "evaluate": "measure scores against ratings",
    "map": "suggest target concepts for each source concept",
}
MANAGEMENT_COMMANDS = {"load": "import files from this machine into a site"}


def _overview() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:<12}{summary}" for name, summary in (COMMANDS | MANAGEMENT_COMMANDS).items())
    return argparse.ArgumentParser(
        prog="simweb",
        usage="simweb [--version] COMMAND [options]",
        description=f"Decide which clinical concepts mean the same thing.\n\ncommands:\n{listing}",
        epilog="`simweb COMMAND --help` explains one. `simweb help` lists the commands that manage a site.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )


def _run(name: str, arguments: Sequence[str]) -> None:
    if name not in COMMANDS:
        from simweb.commands.manage import manage

        manage([name, *arguments])
        return
    command = import_module(f"simweb.commands.{name.replace('-', '_')}")
    parser = argparse.ArgumentParser(prog=f"simweb {name}", description=command.__doc__)
    command.add_arguments(parser)
    command.run(parser.parse_args(arguments))


def main(argv: Sequence[str] | None = None) -> int:
    name, *arguments = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if name in {"-h", "--help"}:
        _overview().print_help()
        return 0
    if name == "--version":
        from importlib.metadata import version

        print(f"simweb {version('simweb')}")
        return 0
    try:
        _run(name, arguments)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        print(f"simweb {name}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
