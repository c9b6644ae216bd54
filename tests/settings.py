"""The product's settings, on a scratch data folder and with no worker listening."""

import atexit
import os
import shutil
import tempfile

os.environ["SIMWEB_DATA_DIR"] = tempfile.mkdtemp(prefix="simweb-tests-")
atexit.register(shutil.rmtree, os.environ["SIMWEB_DATA_DIR"], ignore_errors=True)

from simweb.settings import *  # noqa: E402, F403
from simweb.settings import DATA_DIR, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as in production, so that threads contend for it as they really do.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
DATABASES["default"]["CONN_MAX_AGE"] = 0
CELERY_BROKER_URL, CELERY_BROKER_TRANSPORT = "memory://localhost", "memory"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
