import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIMWEB_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def reference_data():
    """The folder of real files, which cannot ship with the project."""
    folder = os.environ.get("SIMWEB_REFERENCE_DATA")
    if not folder:
        pytest.skip("SIMWEB_REFERENCE_DATA does not name the folder of reference files")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def encoder():
    from scoring.embeddings import load_encoder
    from scoring.errors import ModelUnavailableError

    try:
        load_encoder().encode(["kidney"])
    except ModelUnavailableError as error:
        pytest.skip(str(error))
    return load_encoder()


@pytest.fixture
def simweb(capfd):
    """Run a command in this process: `simweb("inspect", path)` gives (status, stdout, stderr)."""
    from simweb.commands import main

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return (status, *capfd.readouterr())

    return run
