import io

import polars as pl
import pytest


@pytest.fixture
def files(tmp_path):
    (source := tmp_path / "local.csv").write_text("code,label\n001,High temperature\n002,Coughing\n")
    (target := tmp_path / "terms.csv").write_text("code,label\n10,Pyrexia\n20,Cough\n30,Low temperature\n")
    return source, target


def table(text):
    return pl.read_csv(io.StringIO(text), separator="\t", infer_schema=False)


def test_every_item_gets_ranked_rows_with_labels(simweb, files):
    status, out, _ = simweb("map", *files, "--lexical", "--top", 2)
    rows = table(out)
    assert status == 0
    assert rows.select("source_code", "rank").rows() == [("001", "1"), ("001", "2"), ("002", "1"), ("002", "2")]
    assert rows.row(2)[:5] == ("002", "Coughing", "1", "20", "Cough")
    assert set(rows["confident"]) <= {"true", "false"}


def test_it_learns_from_a_table_of_links(simweb, files, tmp_path):
    (links := tmp_path / "links.csv").write_text("source_code,target_code\n001,10\n")
    _, out, _ = simweb("map", *files, "--lexical", "--learn-from", links)
    assert table(out).select("target_code", "why").row(0) == ("10", "Already approved")


def test_links_the_other_way_round_are_refused(simweb, files, tmp_path):
    (links := tmp_path / "links.csv").write_text("source_code,target_code\n10,001\n")
    status, out, err = simweb("map", *files, "--lexical", "--learn-from", links)
    assert (status, out) == (1, "")
    assert "links.csv" in err.splitlines()[-1]


def test_a_root_limits_the_source(simweb, files):
    _, out, _ = simweb("map", *files, "--lexical", "--root", "002")
    assert set(table(out)["source_code"]) == {"002"}


def test_without_the_model_it_stops_and_offers_a_lexical_run(simweb, files, tmp_path, monkeypatch):
    monkeypatch.setenv("SIMWEB_MODEL", str(tmp_path))
    status, out, err = simweb("map", *files)
    assert (status, out) == (1, "")
    assert "lexical" in err
