"""How the file commands write: results to standard output or a file, everything else to standard error."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import polars as pl


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write here instead of standard output")


@contextmanager
def opened(output: Path | None) -> Iterator[IO[bytes]]:
    """A failed command leaves an earlier file of the same name as it was."""
    if output is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif output.exists() and not output.is_file():
        with output.open("wb") as stream:
            yield stream
    else:
        partial = output.with_name(f".{output.name}.partial")
        try:
            with partial.open("wb") as stream:
                yield stream
            partial.replace(output)
        finally:
            partial.unlink(missing_ok=True)


def write_table(frames: pl.DataFrame | Iterable[pl.DataFrame], output: Path | None) -> None:
    """Write one frame, or a stream of frames with the same columns, as TSV."""
    with opened(output) as stream:
        for number, frame in enumerate([frames] if isinstance(frames, pl.DataFrame) else frames):
            plain = frame.fill_nan(None).with_columns(pl.col(pl.String).replace("", None))
            stream.write(plain.write_csv(separator="\t", include_header=number == 0).encode())


def write_json(value: object, output: Path | None) -> None:
    with opened(output) as stream:
        stream.write(json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False).encode() + b"\n")


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


class StageLog:
    """A `Progress` that prints each stage once."""

    def __init__(self) -> None:
        self._seen: set[str] = set()

    def __call__(self, stage: str, done: float | None = None) -> None:
        if stage not in self._seen:
            self._seen.add(stage)
            print(f"{stage}…", file=sys.stderr)
