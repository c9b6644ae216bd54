"""Running the real `simweb` command in processes of its own."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

SIMWEB = [sys.executable, "-m", "simweb"]


def environment(**variables):
    """The test run's own settings must not leak into the site under test."""
    private = {"DJANGO_SETTINGS_MODULE", "DATABASE_URL", "CELERY_BROKER_URL", "SIMWEB_DATA_DIR", "SIMWEB_CACHE_DIR"}
    kept = {name: value for name, value in os.environ.items() if name not in private}
    return kept | {name: str(value) for name, value in variables.items()}


def command(*arguments, **variables):
    line = [*SIMWEB, *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, env=environment(**variables), timeout=300, check=False)


def eventually(check, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.1)
    return found


class Site:
    """`simweb serve` or `simweb demo` on a free port, with real workers."""

    def __init__(self, data, *arguments, verb="serve", program=SIMWEB, **variables):
        self.data, self.variables, self.port = Path(data), variables, 0
        self._line = [*program, verb, "--data", str(data), *arguments]
        self._process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self._log = Path(tempfile.mkdtemp(dir=self.data.parent), "site.log")
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [*self._line, "--port", str(self.port)],
                stdout=log,
                stderr=log,
                env=environment(**self.variables),
                cwd=self.data.parent,
            )
        eventually(lambda: "Ctrl-C" in self.output or self._process.poll() is not None, seconds=240)
        assert self._process.poll() is None, self.output
        self.port = int(re.search(r"127\.0\.0\.1:(\d+)", self.output)[1])
        self.address = f"http://127.0.0.1:{self.port}"
        return self

    @property
    def output(self):
        return self._log.read_text()

    @property
    def workers(self):
        return psutil.Process(self._process.pid).children()

    @property
    def processes(self):
        """The server, then everything that it has started."""
        server = psutil.Process(self._process.pid)
        return [server, *server.children(recursive=True)]

    def worker(self, queue):
        return next((worker for worker in self.workers if queue in worker.cmdline()), None)

    def python(self, code):
        """What `code` prints when run in the site's own Django."""
        done = command("shell", "--verbosity", "0", "--command", code, SIMWEB_DATA_DIR=self.data, **self.variables)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def stop(self, how=signal.SIGINT):
        if self._process.poll() is None:
            self._process.send_signal(how)
        return self._process.wait(timeout=60)
