"""The manual is true: its links lead somewhere, and its commands and examples run."""

import re
import shlex
import shutil
import socket
import subprocess
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

import polars as pl
import pytest
import requests
from django.core.management import call_command, get_commands

from annotations.imports.models import Import
from annotations.site import samples
from scoring.similarity import MEASURES, SimilarityOptions, measures, score_pairs
from simweb.commands import COMMANDS
from tests.sites import Site, eventually

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "benchmarks" / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)
SHELL = "".join(re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL))
LINES = [shlex.split(line, comments=True) for line in re.findall(r"^simweb (.+)", SHELL, re.MULTILINE)]


def examples(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_between_pages_leads_somewhere():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, file, anchor))
    assert broken == []


@pytest.fixture
def named_files(sample_terminology, sample_files, sample_pairs, tmp_path, monkeypatch):
    """A working folder in which every file that the manual's commands name holds sample data."""
    monkeypatch.chdir(tmp_path)
    fever, terms = samples.code_of("Fever"), sample_terminology.concepts.select("code", "label").rows()
    obo = "".join(f"\n[Term]\nid: {code}\nname: {name}\nis_a: HP:0000118\n" for code, name in terms)
    texts = {
        "hp.obo": f"format-version: 1.2\n\n[Term]\nid: HP:0000118\nname: Abnormality\n{obo}",
        "labelled.pubtator": f"1|t|Fever.\n1|a|Rested.\n1\t0\t5\tFever\tFinding\t{fever}\n",
        "local-codes.csv": "code,label\nL1,High temperature\nL2,Swollen ankles\n",
        "approved.sssom.tsv": f"subject_id\tpredicate_id\tobject_id\nL1\tskos:exactMatch\t{fever}\n",
        "PubMed-w2v.bin": "2 2\nhearing 1 0\nvision 0 1\n",
        "META/MRCONSO.RRF": "C0000001|ENG|P|L|PF|S|Y|A||||RXNORM|BN|2|Brandol|0|N||\n"
        "C0000002|ENG|P|L|PF|S|Y|A||1||SNOMEDCT_US|PT|1|Fever|0|N||\n",
    }
    Path("META").mkdir()
    for name, text in texts.items():
        Path(name).write_text(text)

    shutil.copytree(sample_files["mds"], "mds")
    shutil.copy("mds/itm_mstr.csv", ".")
    shutil.copy(sample_files["icf"], "icf.owl")  # a format is told from the content, not the name
    for name in ("snomed.zip", "SnomedCT_InternationalRF2.zip"):
        shutil.copy(sample_files["terminology"], name)

    notes = pl.read_csv(samples.write_notes(tmp_path / "notes.csv", 300), infer_schema=False)
    notes.select(Body="text", MRN="patient").write_excel("export.xlsx", worksheet="Letters")
    pairs = sample_pairs.select("code_a", "code_b").head(120)
    pairs.write_csv("pairs.csv")
    pairs.write_csv("pairs.tsv", separator="\t")
    answers = {f"rater_{seed}": [samples.simulated_answer(seed, *pair) for pair in pairs.rows()] for seed in (1, 2)}
    pairs.hstack(pl.DataFrame(answers)).write_csv("ratings.csv")


def test_the_file_commands_run(encoder, simweb, named_files):
    lines = [line for line in LINES if line[0] not in {"serve", "load"}]
    assert {line[0] for line in lines} == {"inspect", "normalize", "discover", "score", "agreement", "evaluate", "map"}
    for line in lines:
        status, printed, errors = simweb(*line)
        assert status == 0, (line, errors)
        assert Path(line[line.index("-o") + 1]).stat().st_size if "-o" in line else printed, line


def test_the_load_commands_run(named_files, researcher, study, run_jobs, monkeypatch):
    monkeypatch.setattr("annotations.imports.management.commands.load.sleep", lambda seconds: run_jobs())
    numbers = {"--project": researcher.project_id, "--target": study.pk}
    lines = [line for line in LINES if line[0] == "load"]
    for line in lines:
        after = zip(["", *line], line, strict=False)
        call_command(*(numbers.get(option, word) if word.isdecimal() else word for option, word in after))
    run_jobs()
    assert [(upload.job.error, upload.report["kept"] > 0) for upload in Import.objects.all()] == [("", True)] * len(
        lines
    )


@pytest.mark.parametrize("quoted", sorted(set(re.findall(r"`simweb ([a-z][^`]*)`", MANUAL))))
def test_a_command_quoted_in_a_sentence_exists_with_its_options(quoted):
    name, *words = quoted.split()
    if name in COMMANDS:
        import_module(f"simweb.commands.{name.replace('-', '_')}").add_arguments(parser := ArgumentParser())
    else:
        command = import_module(f"{get_commands()[name]}.management.commands.{name}").Command()
        parser = command.create_parser("simweb", name)
    assert [word for word in words if word.startswith("--") and word not in parser.format_help()] == []


def test_the_example_measure_is_scored_with_the_rest(sample_terminology, monkeypatch):
    function, line = examples("contributing.md", "python")
    names = vars(measures) | {"pl": pl}
    exec(function, names)
    (measure,) = eval(line, names)
    monkeypatch.setitem(MEASURES, measure.name, measure)

    tags = dict(sample_terminology.concepts.select("code", "tag").rows())
    pairs = pl.DataFrame({"code_a": list(tags)[:-1], "code_b": list(tags)[1:]})
    scored = score_pairs(pairs, sample_terminology, None, SimilarityOptions(lexical=True))
    assert scored["same_tag"].to_list() == [tags[a] == tags[b] for a, b in pairs.rows()]


@pytest.fixture
def proxied_site(tmp_path):
    """The manual's site behind the manual's nginx, on a free port. Yields the site, its address and certificate."""
    if not (nginx := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        pytest.skip("nginx is not on PATH")
    variables = dict(re.findall(r"(SIMWEB_\w+)=(\S+)", examples("deployment.md", "sh")[1]))
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"{request} -keyout simweb.key -out simweb.crt".split(), cwd=tmp_path, check=True)

    with Site(tmp_path / "site", "--workers", "0", **variables) as site:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        (server,) = examples("deployment.md", "nginx")
        here = {"443": f"127.0.0.1:{port}", "/etc/ssl": str(tmp_path), "8000": str(site.port)}
        server = re.sub("|".join(here), lambda found: here[found[0]], server)
        scratch = "".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        alone = "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
        (tmp_path / "nginx.conf").write_text(f"{alone} http {{ access_log off; {scratch} {server} }}")
        with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
            try:
                eventually((tmp_path / "nginx.pid").exists)
                yield site, f"https://127.0.0.1:{port}", str(tmp_path / "simweb.crt")
            finally:
                proxy.terminate()


def test_the_administrator_signs_up_through_the_example_proxy(proxied_site):
    site, address, certificate = proxied_site
    link = address + re.search(r"https://simweb.example.org(/setup/\S+)", site.output)[1]
    with requests.Session() as browser:
        browser.trust_env, browser.verify = False, certificate
        form = {"username": "ada", "password1": "correct horse battery", "password2": "correct horse battery"}
        token = browser.get(link).cookies["csrftoken"]
        home = browser.post(link, form | {"csrfmiddlewaretoken": token}, headers={"Origin": address})
    assert (home.url, "Sign out" in home.text) == (f"{address}/", True)
    assert "Strict-Transport-Security" in home.headers
    assert [cookie.name for cookie in browser.cookies if not cookie.secure] == []
