"""Reading the site's configuration from the environment and the data folder."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from zoneinfo import ZoneInfo

import platformdirs
from filelock import FileLock, Timeout

from scoring.errors import InputError


def default_data_dir(name: str = "site") -> Path:
    return platformdirs.user_data_path("simweb") / name


def data_dir() -> Path:
    """The one private folder that holds everything a site stores."""
    folder = Path(os.environ.get("SIMWEB_DATA_DIR") or default_data_dir()).expanduser().resolve()
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder


@contextmanager
def exclusive_use(folder: Path) -> Iterator[None]:
    """Keep every other server off `folder`. The operating system lets go of the lock however this process ends."""
    lock = FileLock(folder / "server.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"simweb is already running on {folder}. Stop it, or use another folder.") from None
    try:
        yield
    finally:
        lock.release()


def secret_key(folder: Path) -> str:
    """The site's key, made on first use."""
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        if not path.is_file() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(48), encoding="ascii")
    return path.read_text(encoding="ascii").strip()


def flag(name: str) -> bool:
    value = os.environ.get(name, "").lower()
    if value not in {"", "0", "false", "no", "1", "true", "yes"}:
        raise InputError(f"{name} must be true or false, not “{value}”.")
    return value in {"1", "true", "yes"}


def number(name: str, default: int) -> int:
    value = os.environ.get(name) or str(default)
    if not value.isdecimal() or not int(value):
        raise InputError(f"{name} must be a whole number above zero, not “{value}”.")
    return int(value)


def words(name: str) -> list[str]:
    return os.environ.get(name, "").replace(",", " ").split()


def time_zone(name: str) -> str:
    value = os.environ.get(name) or "UTC"
    try:
        return ZoneInfo(value).key
    except (KeyError, ValueError, OSError):
        raise InputError(f"{name} must be a time zone such as Europe/London, not “{value}”.") from None


def require_driver(name: str, scheme: str, module: str) -> None:
    if os.environ.get(name, "").startswith(scheme) and not find_spec(module):
        raise InputError(f'{name} needs the {module} package. Install simweb with `pip install ".[cluster]"`.')
