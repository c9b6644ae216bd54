import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from tests.sites import Site, command, eventually

ROOT = Path(__file__).parents[2]


def enter(site, role):
    session = requests.Session()
    page = session.get(re.search(rf"http\S+/demo/{role}/\S+", site.output)[0])
    session.headers["X-CSRFToken"] = session.cookies["csrftoken"]
    return session, page.text


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A wheel, built here and installed outside the checkout. Its libraries are those of this environment."""
    uv = shutil.which("uv", path=Path(sys.executable).parent)
    if not uv:
        pytest.skip("uv is not in this environment; `make install` puts it there")
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", folder, ROOT], check=True)
    install = [
        uv,
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--python",
        sys.executable,
        "--target",
        folder / "packages",
    ]
    subprocess.run([*install, *folder.glob("*.whl")], check=True)
    return folder / "packages"


def test_the_demo_fills_itself_from_an_installed_wheel(encoder, installed, tmp_path):
    elsewhere = {"DATABASE_URL": f"sqlite:///{tmp_path}/real.sqlite3", "PYTHONPATH": installed}
    with Site(tmp_path / "demo", verb="demo", **elsewhere) as site:
        researcher, overview = enter(site, "researcher")
        assert all(words in overview for words in ("Kidney findings", "MDS to ICF", "simulated")), site.output
        assert researcher.get(f"{site.address}/static/app.css").ok
        assert requests.get(f"{site.address}/demo/owner/guess/").status_code == 404

        study = f"{site.address}/api/projects/1/studies/1"
        before = researcher.get(f"{study}/figures/").json()["accuracy"]["pairs"]
        physician, _ = enter(site, "physician")
        first = physician.post(f"{study}/queue/next/").json()["upcoming"][0]
        physician.post(f"{study}/queue/{first}/answer/", json={"answer": "yes"})
        assert researcher.get(f"{study}/figures/").json()["accuracy"]["pairs"] == before + 1 > 300

        eventually(lambda: "HPO study is ready" in site.output, seconds=240)
        assert "Traceback" not in site.output
        site.stop()
        site.start()
        assert "Importing" not in site.output
    assert not (tmp_path / "real.sqlite3").exists()
    assert (installed / "simweb" / "templates" / "base.html").is_file()


def test_without_the_model_the_demo_says_so_and_offers_a_lexical_run(tmp_path):
    (tmp_path / "no-model").mkdir()
    with Site(tmp_path / "demo", verb="demo", SIMWEB_MODEL=tmp_path / "no-model") as site:
        assert all(words in site.output for words in ("SIMWEB_MODEL", "--lexical"))
    with Site(tmp_path / "demo", "--lexical", verb="demo", SIMWEB_MODEL=tmp_path / "no-model") as site:
        assert "not fully filled" not in site.output
        figures = enter(site, "researcher")[0].get(f"{site.address}/api/projects/1/studies/1/figures/").json()
        assert "without an embedding model" in figures["methods"]


def test_the_demo_refuses_a_folder_that_holds_something_else(tmp_path):
    (tmp_path / "simweb.sqlite3").touch()
    assert "other than a demo" in command("demo", "--data", tmp_path).stderr
