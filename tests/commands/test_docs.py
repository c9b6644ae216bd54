import re
import shlex
import shutil
from pathlib import Path

import polars as pl

from annotations.site import samples

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "benchmarks" / "README.md", *(ROOT / "docs").rglob("*.md")]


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


def test_the_readmes_file_commands_run(
    encoder, simweb, sample_terminology, sample_files, sample_notes, sample_pairs, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    terms = sample_terminology.concepts.select("code", "label").iter_rows()
    Path("hp.obo").write_text("format-version: 1.2\n" + "".join(f"\n[Term]\nid: {c}\nname: {n}\n" for c, n in terms))
    for source, name in ((sample_notes, "notes.csv"), (sample_files["mds"] / "itm_mstr.csv", "itm_mstr.csv")):
        shutil.copy(source, name)
    shutil.copy(sample_files["icf"], "icf.owl")  # a format is told from the content, not the name
    pairs = sample_pairs.select("code_a", "code_b")
    pairs.write_csv("pairs.csv")
    answers = {f"rater_{seed}": [samples.simulated_answer(seed, *pair) for pair in pairs.rows()] for seed in (1, 2)}
    pairs.hstack(pl.DataFrame(answers)).write_csv("ratings.csv")

    lines = re.findall(r"^simweb (?!serve)(.+)", (ROOT / "README.md").read_text(), re.MULTILINE)
    outcomes = {line: simweb(*shlex.split(line)) for line in lines}

    assert len(lines) == 7
    assert {line: errors for line, (status, _, errors) in outcomes.items() if status} == {}
    assert pl.read_csv("suggestions.tsv", separator="\t", infer_schema=False).height == 5 * 83
