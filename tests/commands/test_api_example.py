import re
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl

from tests.sites import Site

PAGE = Path(__file__).parents[2] / "docs" / "api.md"
TOKENS = """
from annotations.projects.accounts import create_token
for name in ("researcher", "first", "second"):
    print(create_token(User.objects.create_user(name, is_superuser=name == "researcher"))[1])
"""


def test_the_examples_run_a_study_and_a_map(encoder, sample_files, sample_notes, tmp_path):
    example = "".join(re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL))
    shutil.copy(sample_files["mds"] / "itm_mstr.csv", tmp_path)
    shutil.copy(sample_files["icf"], tmp_path / "icf.owl")
    with Site(tmp_path / "site") as site:
        arguments = [site.address, sample_files["terminology"], sample_notes, *site.python(TOKENS).split()]
        done = subprocess.run([sys.executable, "-c", example, *arguments], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert re.fullmatch(r"AUC [01]\.\d+\nkappa 1\.0\n", done.stdout)
    assert pl.read_csv(tmp_path / "consensus.csv").height == 40
    links = pl.read_csv(tmp_path / "map.sssom.tsv", separator="\t", comment_prefix="#")
    assert links.select("predicate_id", "object_id").rows() == [("skos:broadMatch", "ICF:b1440")]
