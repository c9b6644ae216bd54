import re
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


def test_the_example_in_the_docs_runs_a_whole_study(encoder, sample_files, sample_notes, tmp_path):
    example = re.search(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)[1]
    with Site(tmp_path / "site") as site:
        arguments = [site.address, sample_files["terminology"], sample_notes, *site.python(TOKENS).split()]
        done = subprocess.run([sys.executable, "-c", example, *arguments], capture_output=True, text=True, cwd=tmp_path)
    assert re.fullmatch(r"AUC [01]\.\d+\nkappa 1\.0\n", done.stdout), done.stderr
    assert pl.read_csv(tmp_path / "consensus.csv").height == 40
